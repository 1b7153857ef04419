import json
import re

import numpy as np
import pytest

from predictor.pan.metrics import found_at
from predictor.reports.evaluation_page import calibration_points, roc_points
from tests.support import FIXTURES, cli, read, write

RUNS = read(FIXTURES / "evaluator-cases.jsonl")


def evaluate(folder, answers, truth, *options):
    return cli(
        "evaluate", write(folder / "answers.jsonl", answers), write(folder / "truth.jsonl", truth), folder, *options
    )


def flat(tree, path=()):
    if not isinstance(tree, dict | list):
        return {path: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {key: leaf for name, branch in branches for key, leaf in flat(branch, (*path, name)).items()}


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run['evaluator']} {run['name']}")
def test_matches_pans_evaluators(tmp_path, run):
    assert evaluate(tmp_path, run["answers"], run["truth"]) == run["exit"]
    if run["exit"]:
        return
    written = json.loads((tmp_path / "evaluation.json").read_text(), parse_constant=lambda _: None)
    assert flat(written) == pytest.approx(flat(run["evaluation"]), abs=0.0011)
    ours, theirs = (
        re.split(r'value: "(.*)"', text) for text in ((tmp_path / "evaluation.prototext").read_text(), run["prototext"])
    )
    assert ours[::2] == theirs[::2]
    assert list(map(float, ours[1::2])) == pytest.approx(list(map(float, theirs[1::2])), abs=0.0011, nan_ok=True)


def test_the_macro_averages_the_sets_without_the_control(tmp_path, capsys):
    sets = {"right": (0, 1), "unanswered": (0.5, 0.5), "homoglyph-none": (1, 0)}
    truth = [{"id": f"{name}{label}", "is_human": label, "source_id": f"{name}/x"} for name in sets for label in (0, 1)]
    answers = [{"id": f"{name}{label}", "is_human": scores[label]} for name, scores in sets.items() for label in (0, 1)]
    assert evaluate(tmp_path, answers, truth) == 0
    assert re.search(r"macro +0\.625", capsys.readouterr().out)


@pytest.mark.parametrize("score", [float("nan"), None, "0.4", 10**400], ids=["nan", "null", "string", "huge"])
def test_a_score_that_is_no_number_is_named(tmp_path, capsys, score):
    assert evaluate(tmp_path, [{"id": 1, "label": score}], [{"id": 1, "label": 0}]) == 2
    assert "answers.jsonl, line 1: 'label' must be a finite number" in capsys.readouterr().err


def test_curves_and_rates():
    truth, scores = np.array([False, False, True, True]), np.array([0.12, 0.6, 0.14, 0.9])
    assert roc_points(truth, scores) == [(0, 0), (0, 0.5), (0.5, 0.5), (0.5, 1), (1, 1)]
    assert calibration_points(truth, scores)[0] == pytest.approx((0.13, 0.5, 2))
    assert (found_at(truth, scores, 0.01), found_at(truth, scores, 0.5)) == (0.5, 1)


def test_the_page_shows_the_worst_errors_as_text(tmp_path):
    truth = [{"id": "<b>", "label": 0, "source": "<i>"}, {"id": "fine", "label": 1}]
    dataset = write(tmp_path / "dataset.jsonl", [{"id": "<b>", "text": "<script>x"}])
    answers = [{"id": "<b>", "label": 0.9}, {"id": "fine", "label": 0.8}]
    assert evaluate(tmp_path, answers, truth, "--html", tmp_path / "page.html", "--dataset", dataset) == 0
    page = (tmp_path / "page.html").read_text()
    assert page.count("<svg") == 2 and "fine" not in page
    assert all(f"&lt;{tag}&gt;" in page and f"<{tag}>" not in page for tag in ("i", "script"))
