import math
import textwrap
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from predictor import Detector
from predictor.passages import mark
from predictor.training.disguise import disguise
from tests.support import FIXTURES, HUMAN, MACHINE, OTHER_HUMAN, OTHER_MACHINE, RUSSIAN

NO_EVIDENCE = [
    "",
    " \n",
    None,
    math.nan,
    7,
    "a",
    "😀" * 50,
    "\ud800",
    "\0",
    "x" * 10**6,
    "spam " * 500,
    "Buy our fine new soap today. " * 80,
]
texts = st.text(st.characters(codec=None)) | st.builds(
    lambda text, end: text[:end], st.sampled_from([HUMAN, MACHINE, RUSSIAN]), st.integers(0, 400)
)


@pytest.mark.parametrize("method", ["auto", "t5", "ensemble"])
def test_directions_with_the_shipped_weights(method):
    detector = Detector(method=method)
    assert detector.score(HUMAN).probability < 0.5 < detector.score(MACHINE).probability
    assert detector.compare(HUMAN, MACHINE).is_human < 0.5 < detector.compare(MACHINE, HUMAN).is_human


def test_verdicts_and_their_reasons(detector):
    assert [detector.score(text).verdict for text in (HUMAN, MACHINE)] == ["human", "machine"]
    assert detector.compare(MACHINE, HUMAN).verdict == "machine"
    assert detector.compare(HUMAN, HUMAN).verdict == "undecided"
    short = detector.score(MACHINE[:200])
    assert short.verdict == "undecided" and "too short" in short.reason


@settings(max_examples=60)
@given(texts, texts)
def test_scores_are_in_range_and_swapping_mirrors_them(detector, first, second):
    score = detector.compare(first, second).is_human
    assert 0 <= score <= 1 and 0 <= detector.score(first).probability <= 1
    assert detector.compare(second, first).is_human == pytest.approx(1 - score, abs=1e-9)


def test_a_text_scores_the_same_alone_in_company_and_from_threads(detector):
    many = [HUMAN, MACHINE, OTHER_HUMAN[:90], OTHER_MACHINE, RUSSIAN, HUMAN[:300] + MACHINE[:300]]
    alone = [Detector(threads=1).score(text) for text in many]
    assert Detector(threads=3).score_many(many) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Detector().score, many * 3)) == alone * 3


@pytest.mark.parametrize("text", NO_EVIDENCE, ids=lambda text: ascii(text)[:20])
def test_no_evidence_is_half_alone_and_leaves_a_pair_to_its_partner(detector, text):
    score = detector.score(text)
    assert (score.probability, score.verdict, score.method) == (0.5, "undecided", "none")
    assert detector.compare(text, MACHINE).is_human < 0.5 < detector.compare(text, HUMAN).is_human


@pytest.mark.parametrize(
    "change",
    [
        lambda text: textwrap.fill(text, 40),
        lambda text: "# " + text.replace(". ", ".\n\n* ").replace('"', "”"),
        lambda text: "".join(chr(ord(c) + 0xFEE0) if c.isalpha() else c for c in text),
        "\u200b".join,
        lambda text: text.translate(str.maketrans("aeopcx", "аеорсх")),
        lambda text: disguise(text, Random(1)),
    ],
)
def test_layout_and_disguise_change_no_verdict(detector, change):
    assert [detector.score(change(text)).verdict for text in (HUMAN, MACHINE)] == ["human", "machine"]


@pytest.mark.parametrize("path", sorted((FIXTURES / "human").iterdir()), ids=lambda path: path.stem)
def test_famous_legal_poetic_and_very_short_texts_are_not_accused(detector, path):
    assert detector.score(path.read_text(encoding="utf-8")).probability <= 0.5


@pytest.mark.parametrize(
    "text",
    [
        "Bibliotheken spelen een grote rol in de samenleving, omdat zij iedereen gratis toegang tot kennis geven.",
        "Biblioteken spelar en viktig roll i samhället eftersom de ger alla fri tillgång till kunskap och kultur.",
        RUSSIAN,
    ],
)
def test_a_single_text_in_another_language_gets_no_answer(detector, text):
    score = detector.score(text)
    assert score.probability == 0.5 and "language" in score.reason


def test_a_stock_phrase_is_not_accused(detector):
    assert detector.score("In conclusion, it is important to note that communication is crucial.").probability <= 0.5


def test_score_many_takes_any_iterable_and_prints_nothing(detector, capfd):
    expected = [detector.score(text) for text in (HUMAN, None, MACHINE)]
    assert Detector().score_many(pandas.Series([HUMAN, None, MACHINE], index=[9, 4, 1])) == expected
    assert detector.score_many(iter([HUMAN, None, MACHINE])) == expected
    assert capfd.readouterr() == ("", "")
    for mistake in (HUMAN, pandas.DataFrame({"text": [HUMAN]})):
        with pytest.raises(TypeError, match="many texts"):
            detector.score_many(mistake)


def test_the_false_positive_limit_moves_verdicts_and_no_probability():
    mixes = [HUMAN[:cut] + " " + MACHINE[: 560 - cut] for cut in range(0, 400, 12)]
    strict, lax = (Detector(max_false_positives=rate).score_many(mixes) for rate in (1e-6, 0.05))
    assert [score.probability for score in strict] == [score.probability for score in lax]
    assert sum(score.verdict == "machine" for score in strict) < sum(score.verdict == "machine" for score in lax)


def test_inspect_marks_the_machine_part_of_a_document(detector):
    opening, middle = f"{HUMAN}\n\n", f"{MACHINE}\n\n{OTHER_MACHINE}"
    result = detector.inspect(f"{opening}{middle}\n\n{OTHER_HUMAN}")
    (passage,) = result.passages
    assert passage.start == pytest.approx(len(opening), abs=450)
    assert passage.end == pytest.approx(len(opening + middle), abs=450)
    assert result.machine_share == pytest.approx(0.5, abs=0.2)
    assert result.verdict != "human"
    assert detector.inspect(opening + OTHER_HUMAN).passages == ()


def test_marking_bridges_a_weak_gap_and_ignores_a_weak_blip():
    assert mark([-5, 6, -1, 6, -5, -5, 2, -5], offset=0, cost=3) == [
        False,
        True,
        True,
        True,
        False,
        False,
        False,
        False,
    ]
