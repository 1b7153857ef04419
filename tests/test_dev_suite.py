import json

import pytest

from benchmarks.accuracy import RECORD, score
from predictor.manifest import SHIPPED_MODEL
from tests.support import DEV, cli, evaluate_pairs, needs_dev

ACROSS_CPUS = 0.0005  # Rounding differs between instruction sets.


def recorded(name):
    return json.loads(RECORD.read_text())[name]


def test_the_shipped_folder_is_small_and_holds_no_pickle():
    files = [path for part in ("t5", "ensemble") for path in (SHIPPED_MODEL / part).iterdir()]
    assert sum(path.stat().st_size for path in files) < 89e6
    assert {path.suffix for path in files} == {".json", ".safetensors", ".model"}


@needs_dev
def test_pairs_score_as_recorded(tmp_path):
    assert cli("predict", DEV / "pairs", tmp_path) == 0
    sets = evaluate_pairs(tmp_path / "predictions.jsonl", DEV / "pairs/truth.jsonl", tmp_path)["_sources"]
    means = [metrics["mean"] for name, metrics in sets.items() if name != "homoglyph-none"]
    assert sum(means) / len(means) >= recorded("pairs auto") - ACROSS_CPUS


@needs_dev
def test_the_ensemble_scores_as_recorded():
    assert score(DEV / "pairs", "ensemble").macro >= recorded("pairs ensemble") - ACROSS_CPUS


@needs_dev
def test_single_texts_score_as_recorded():
    assert score(DEV / "texts").measure()["mean"] >= recorded("texts auto") - ACROSS_CPUS


@needs_dev
@pytest.mark.slow
def test_the_fast_path_keeps_the_macro_of_transformers_reading_every_window(monkeypatch):
    from predictor import cascade
    from predictor.t5.cpu import CpuRuntime
    from predictor.training.reference import Reference

    def read_everything(self, cases):
        for case in cases:
            self._cut(case, None)
            self._read([(reading, window) for reading in case for window in reading.windows], map)
            self._fall_back(case)

    monkeypatch.setattr(cascade.Cascade, "settle", read_everything)
    monkeypatch.setattr(CpuRuntime, "log_odds", Reference(SHIPPED_MODEL).log_odds)
    reference = score(DEV / "pairs").macro
    print(f"Macro of transformers in fp32 on every window: {reference:.4f}")
    assert recorded("pairs auto") == pytest.approx(reference, abs=0.002)
