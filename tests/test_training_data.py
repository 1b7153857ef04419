from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from predictor import InputError
from predictor.training.corpus import data_files, read_examples
from predictor.training.examples import Example, clean
from predictor.training.recipe import load_recipe
from predictor.training.sampling import PairSampler
from predictor.training.splits import split
from tests.made_up import text
from tests.support import HUMAN, MACHINE, write

RECIPE = load_recipe().data


def load(path):
    return read_examples(data_files([path]), RECIPE, 1, print)


def test_pan_2024s_layout(tmp_path):
    write(tmp_path / "human.jsonl", [{"id": "articles/floods/art-050", "text": HUMAN}])
    write(
        tmp_path / "machines/gpt.jsonl",
        [{"id": "gpt/floods/art-050", "text": MACHINE}, {"id": "gpt/x/art-051", "text": ""}],
    )
    assert [(e.label, e.topic, e.lang) for e in load(tmp_path)] == [(0, "floods", "en"), (1, "floods", "en")]


def test_pan_2025s_layout(tmp_path):
    write(tmp_path / "train.jsonl", [{"id": "a", "text": MACHINE, "model": "gpt", "label": 1, "genre": "essays"}])
    write(tmp_path / "val.jsonl", [{"id": "b", "text": HUMAN, "model": "human", "label": 0, "genre": "fiction"}])
    assert [(e.label, e.genre) for e in load(tmp_path)] == [(0, "fiction"), (1, "essays")]


def test_daigt_csv_and_its_faults(tmp_path):
    path = tmp_path / "daigt.csv"
    path.write_text(f"text,label,prompt_name,source\n{text(0, 0)},0,Cars,persuade\n{text(1, 0)},1.0,Cars,llama\n")
    assert [(e.label, e.topic, e.source) for e in load(path)] == [(0, "Cars", "persuade"), (1, "Cars", "llama")]
    path.write_text("text,label\nwords,maybe\n")
    with pytest.raises(InputError, match="line 2: 'label' must be 0"):
        load(path)


def test_of_near_duplicates_the_human_one_stays(tmp_path):
    rows = [
        {"text": HUMAN.replace("extraordinary", "remarkable"), "label": 1},
        {"text": HUMAN, "label": 0},
        {"text": MACHINE, "label": 1},
    ]
    assert [(e.label, e.text) for e in load(write(tmp_path / "a.jsonl", rows))] == [
        (0, clean(HUMAN)),
        (1, clean(MACHINE)),
    ]


def test_preambles_and_headings_are_not_learnt():
    assert clean("Sure! Here is the essay:\n\nOn Dogs\n\nDogs bark.\n## More\nThey run.") == "Dogs bark. They run."


@pytest.mark.parametrize("topics", [3, 200])
def test_no_topic_or_calibration_source_is_on_both_sides(topics):
    examples = [Example("x", label, "main", f"t{number % topics}") for number in range(400) for label in (0, 1)]
    examples += [Example("x", label, "held", "t0") for label in (0, 1)]
    parts = split(examples, replace(RECIPE, calibration_sources=["held"]))
    trained = {example.topic for example in parts.train}
    assert (
        trained
        and parts.validation
        and not trained & {example.topic for example in parts.validation + parts.calibration}
    )
    assert parts.calibration_sources == ["held"]


def test_genre_and_length_say_nothing_of_the_label():
    sizes = {("news", 0): 300, ("news", 1): 30, ("fiction", 0): 30, ("fiction", 1): 300}
    examples = [
        Example("x" * (50 if n % 4 == label else 500), label, genre, f"{genre}{label}{n}", genre)
        for (genre, label), size in sizes.items()
        for n in range(size)
    ]
    sampler, random = PairSampler(examples, RECIPE), Random(0)
    drawn = Counter((e.genre, e.label, len(e.text)) for _ in range(300) for e in sampler.draw(random, 100))
    assert drawn["news", 0, 500] == drawn["news", 1, 500] > 100
    assert drawn["fiction", 0, 500] == drawn["fiction", 1, 500] == 300 - drawn["news", 0, 500]


def test_a_misspelt_recipe_key_is_named(tmp_path):
    (tmp_path / "mine.toml").write_text("[t5]\nlearnin_rate = 1\n")
    with pytest.raises(InputError, match="learnin_rate"):
        load_recipe(str(tmp_path / "mine.toml"))
