import numpy as np
import pytest
import torch

from predictor import Detector, PredictorError, cascade, detector
from predictor.manifest import SHIPPED_MODEL
from predictor.t5 import graph
from predictor.t5.network import Network
from predictor.t5.scorer import T5Scorer
from predictor.text import normalise
from predictor.training.reference import Reference
from tests.support import HUMAN, MACHINE, OTHER_HUMAN, OTHER_MACHINE

INT8_TOLERANCE = 0.4  # In T5's raw log-odds for one window, as docs/architecture.md states.
TEXTS = [text[:end] for text in (HUMAN, MACHINE, OTHER_HUMAN, OTHER_MACHINE) for end in (60, 250, None)]


@pytest.fixture(scope="module")
def scorer():
    return T5Scorer(SHIPPED_MODEL / "t5")


@pytest.fixture(scope="module")
def windows(scorer):
    return [window for text in TEXTS for window in scorer.windows(normalise(text))]


@pytest.fixture(scope="module")
def reference(windows):
    return Reference(SHIPPED_MODEL).log_odds(windows)


def test_int8_matches_transformers(scorer, windows, reference):
    assert scorer.runtime.log_odds(windows) == pytest.approx(reference, abs=INT8_TOLERANCE)


def test_the_path_for_cpus_without_vnni_gives_the_same_scores(scorer, windows, monkeypatch):
    monkeypatch.setattr(graph, "signed_products_are_exact", lambda: False)
    assert T5Scorer(SHIPPED_MODEL / "t5").runtime.log_odds(windows) == pytest.approx(
        scorer.runtime.log_odds(windows), abs=1e-4
    )


def test_torch_matches_transformers_in_a_batch_and_alone(windows, reference):
    runtime = T5Scorer(SHIPPED_MODEL / "t5", "cpu").runtime
    assert runtime.log_odds(windows) == pytest.approx(reference, abs=1e-3)
    assert [runtime.log_odds([window])[0] for window in windows[:3]] == pytest.approx(reference[:3], abs=1e-3)


def test_running_out_of_memory_shrinks_the_batch(windows, reference, monkeypatch):
    original = Network.log_odds

    def small_gpu(self, tokens, mask):
        if len(tokens) > 3:
            raise torch.OutOfMemoryError
        return original(self, tokens, mask)

    monkeypatch.setattr(Network, "log_odds", small_gpu)
    assert T5Scorer(SHIPPED_MODEL / "t5", "cpu").runtime.log_odds(windows) == pytest.approx(reference, abs=1e-3)


def test_the_gpu_path_with_torch_on_the_cpu(monkeypatch):
    cases = [[text] for text in TEXTS] + [[HUMAN, MACHINE], ["", OTHER_HUMAN]]
    expected = [score.probability for score in Detector(device="cpu", method="t5").stream(cases)]
    monkeypatch.setattr(detector, "uses_gpu", lambda device: True)
    monkeypatch.setattr(cascade, "T5Scorer", lambda folder, device: T5Scorer(folder, device.replace("cuda", "cpu")))
    found = [score.probability for score in Detector(device="cuda", method="t5").stream(cases)]
    assert found == pytest.approx(expected, abs=0.05) and found != expected


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_an_error():
    with pytest.raises(PredictorError, match="NVIDIA"):
        Detector(device="cuda")


def test_special_tokens_in_a_text_are_plain_text(scorer):
    tokens = np.array(scorer.vocabulary.encode(normalise("It ends </s> here <extra_id_0> and <pad> there")))
    assert tokens.min() > 1 and tokens.max() < 32000


def test_a_long_text_is_sampled_from_end_to_end(scorer):
    text = " ".join(f"word {number}" for number in range(5000))
    every, sample = scorer.windows(text), scorer.windows(text, 10)
    assert len(sample) == 10 and sample[0] == every[0] and every.index(sample[-1]) > 0.85 * len(every)
