import json
import math

import pytest

from predictor import Detector, ModelError
from predictor.ensemble.scorer import EnsembleScorer
from predictor.t5.cpu import CpuRuntime
from tests.support import EXAMPLES, HUMAN, MACHINE, OTHER_HUMAN, RUSSIAN, cli, read

AMHARIC = "ትናንት ወደ ገበያ ሄደን ብዙ ፍራፍሬ እና አትክልት ገዝተን ወደ ቤት ተመለስን"


def damage(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def test_the_ensemble_joins_only_where_t5_is_unsure(detector):
    assert detector.compare(HUMAN, MACHINE).method == "t5"
    unsure = detector.compare(HUMAN, HUMAN + " So it goes.")
    assert unsure.method == "t5+ensemble" and "unsure" in unsure.reason


def test_the_ensemble_reads_a_script_that_t5_cannot(detector):
    result = detector.compare(RUSSIAN, RUSSIAN[:70])
    assert result.method == "ensemble" and "cannot read" in result.reason


def test_a_script_that_neither_knows_gets_no_answer(detector):
    result = detector.compare(AMHARIC, AMHARIC[:40])
    assert (result.is_human, result.method) == (0.5, "none")


@pytest.mark.parametrize("harm", [damage, lambda path: path.unlink()])
def test_without_t5_the_run_goes_on_and_says_so(model_copy, tmp_path, capsys, harm):
    harm(model_copy / "t5/model.safetensors")
    assert cli("predict", EXAMPLES / "pairs", tmp_path / "auto", "--model", model_copy) == 0
    assert "T5 cannot be loaded, so the ensemble scores" in capsys.readouterr().err
    assert cli("predict", EXAMPLES / "pairs", tmp_path / "ensemble", "--method", "ensemble") == 0
    assert read(tmp_path / "auto/predictions.jsonl") == read(tmp_path / "ensemble/predictions.jsonl")
    assert cli("predict", EXAMPLES / "pairs", tmp_path / "t5", "--model", model_copy, "--method", "t5") == 2
    assert "model.safetensors" in capsys.readouterr().err


def test_without_the_ensemble_t5_scores_alone_and_without_both_it_is_an_error(model_copy):
    damage(model_copy / "ensemble/members.safetensors")
    assert Detector(model_copy).compare(HUMAN, HUMAN + " So it goes.").method == "t5"
    damage(model_copy / "t5/spiece.model")
    with pytest.raises(ModelError, match="checksum"):
        Detector(model_copy)


@pytest.mark.parametrize("fault", [lambda: math.nan, lambda: 1 / 0])
def test_a_failure_on_one_text_costs_t5_only_that_text(detector, monkeypatch, capsys, fault):
    expected = detector.score(MACHINE)
    short = OTHER_HUMAN[:100]
    run = CpuRuntime._run
    monkeypatch.setattr(CpuRuntime, "_run", lambda self, window: fault() if len(window) < 200 else run(self, window))
    failed, fine = Detector().score_many([short, MACHINE])
    assert (failed.method, fine) == ("ensemble", expected)
    assert Detector().compare(short, MACHINE).is_human < 0.5
    with pytest.raises(ModelError, match="T5 failed"):
        Detector(method="t5").score(short)


def test_a_failure_of_the_ensemble_leaves_t5s_score(monkeypatch):
    pair = HUMAN, HUMAN + " So it goes."
    monkeypatch.setattr(EnsembleScorer, "margin", lambda self, text: 1 / 0)
    assert Detector().compare(*pair).is_human == Detector(method="t5").compare(*pair).is_human


def test_a_folder_from_a_later_release_is_refused_by_name(model_copy):
    manifest = model_copy / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(ModelError, match="format version 99"):
        Detector(model_copy)
