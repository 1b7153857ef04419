import json
import re
import subprocess
from dataclasses import replace

import pytest

from predictor import Detector
from predictor.manifest import Manifest
from predictor.t5.scorer import T5Scorer
from predictor.training.pipeline import Job, Training
from predictor.training.recipe import load_recipe
from predictor.training.reference import Reference
from tests import made_up
from tests.support import PREDICTOR, TINY_MODEL, cli, read, wait_for, write


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write(tmp_path_factory.mktemp("data") / "texts.jsonl", made_up.rows())


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return made_up.save_tiny_t5(tmp_path_factory.mktemp("t5"))


def command(data, out, *options, epochs=2):
    recipe = out.with_suffix(".toml")
    recipe.write_text(made_up.TINY_RECIPE.format(epochs=epochs))
    return ["train", data, "--out", out, "--recipe", recipe, "--threads", "1", *options]


def assert_tells_the_styles_apart(model, methods=("t5", "ensemble")):
    for method in methods:
        detector = Detector(model, method=method)
        scores = [detector.compare(made_up.text(1, seed), made_up.text(0, seed)).is_human for seed in range(500, 520)]
        assert sum(score > 0.5 for score in scores) >= 19


@pytest.mark.parametrize("activation", ["relu", "gated-gelu"])
def test_training_makes_a_complete_model_that_transformers_agrees_with(data, tmp_path, capsys, activation):
    out = tmp_path / "model"
    checkpoint = made_up.save_tiny_t5(tmp_path / "t5", feed_forward_proj=activation)
    assert cli(*command(data, out, "--checkpoint", checkpoint, "--threads", "2")) == 0
    assert "Quantising took" in capsys.readouterr().err
    assert (out / "training/t5-fp32/model.safetensors").stat().st_size > 2 * (
        out / "t5/model.safetensors"
    ).stat().st_size
    assert str(tmp_path) not in (out / "manifest.json").read_text()
    assert_tells_the_styles_apart(out)
    scorer = T5Scorer(out / "t5")
    windows = scorer.windows(made_up.text(0, 0) + " " + made_up.text(1, 0))
    assert scorer.runtime.log_odds(windows) == pytest.approx(Reference(out).log_odds(windows), abs=0.25)


def test_a_seed_gives_the_same_model_and_another_seed_does_not(data, checkpoint, tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        assert cli(*command(data, tmp_path / name, "--checkpoint", checkpoint, "--seed", seed, epochs=0.5)) == 0
    first, same, other = (Manifest.load(tmp_path / name).checksums for name in "abc")
    assert first == same != other


def test_a_killed_run_goes_on_and_keeps_to_its_budget(data, checkpoint, tmp_path, capsys):
    out = tmp_path / "model"
    arguments = command(data, out, "--checkpoint", checkpoint, "--minutes", "0.1", epochs=10_000)
    with subprocess.Popen([*PREDICTOR, *arguments]) as process:
        wait_for(lambda: any(out.glob("training/t5-*.safetensors")), 300)
        process.kill()
    assert not (out / "manifest.json").exists()
    assert cli(*arguments) == 0
    resumed_at = int(re.search(r"goes on from step (\d+)", capsys.readouterr().err)[1])
    assert 0 < resumed_at < Manifest.load(out).training["t5"]["steps"]


def test_a_format_1_folder_still_opens_scores_and_trains(data, tmp_path):
    for method, pairs in json.loads((TINY_MODEL / "scores.json").read_text()).items():
        detector = Detector(TINY_MODEL, method=method)
        assert [detector.compare(first, second).is_human for first, second, _ in pairs] == pytest.approx(
            [pair[2] for pair in pairs], abs=0.02
        )
    assert cli(*command(data, tmp_path / "more", "--from", TINY_MODEL, epochs=0.05)) == 0
    assert_tells_the_styles_apart(tmp_path / "more")


def test_training_goes_on_from_the_shipped_model(data, tmp_path, detector):
    assert cli(*command(data, tmp_path / "more", "--from", "shipped", "--minutes", "1", epochs=0.02)) == 0
    assert Manifest.load(tmp_path / "more").training["started_from"]["t5"]["steps"] > 100
    assert_tells_the_styles_apart(tmp_path / "more", ["ensemble"])


@pytest.mark.parametrize("paper", ["lin", "zhou"])
def test_the_papers_recipes_run_on_the_same_code(data, checkpoint, tmp_path, paper):
    recipe = load_recipe(paper)
    few_trees = {
        "lightgbm": recipe.ensemble.lightgbm | {"n_estimators": 5},
        "catboost": recipe.ensemble.catboost | {"iterations": 5},
    }
    recipe = replace(
        recipe, t5=replace(recipe.t5, checkpoint=str(checkpoint)), ensemble=replace(recipe.ensemble, **few_trees)
    )
    Training(
        Job([data], tmp_path, recipe, 60, seed=0, threads=1, vocabulary_from=data if paper == "zhou" else None), print
    ).run()
    if paper == "lin":
        steps = Manifest.load(tmp_path).training["t5"]
        assert steps["windows"] == 512 * steps["steps"]
    else:
        assert json.loads((tmp_path / "ensemble/config.json").read_text())["vote"]["weights"] == [0.2, 0.3, 0.1, 0.4]
    assert Manifest.load(tmp_path).training["ensemble"]["held_out_auc"]["vote"] > 0.9


def test_data_with_one_label_is_refused(data, checkpoint, tmp_path, capsys):
    humans = write(tmp_path / "humans.jsonl", read(data)[::2])
    assert cli(*command(humans, tmp_path / "model", "--checkpoint", checkpoint)) == 2
    assert "100 human and 0 machine texts" in capsys.readouterr().err
