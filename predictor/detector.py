"""The Detector, which the library and every command call."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from predictor import passages
from predictor.calibration import sigmoid
from predictor.cascade import Cascade, Case, Choice
from predictor.cores import allowed_cores
from predictor.language import language_of
from predictor.manifest import SHIPPED_MODEL, Manifest
from predictor.parallel import batched, ordered_map
from predictor.reading import Reading
from predictor.results import Comparison, Inspection, Method, Score, Verdict
from predictor.t5.scorer import Device, uses_gpu

MOST_CHARACTERS = 200_000  # Bounds the work of `score` and `compare`.
FEWEST_WORDS_FOR_A_VERDICT = 50
_FEWEST_WORDS_TO_ACCUSE = 20
_HUMAN_BELOW = 0.2
_SURE_OF_A_PAIR = 0.9
_GPU_CASES = 256
_WINDOWS_WORTH_THREADS = 16


class Detector:
    """Tells machine-written text from human text. Safe to call from several threads.

    `max_false_positives` is the share of held-out human texts that may get a `machine` verdict.
    It moves verdicts only, never a probability.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        method: Choice = "auto",
        device: Device = "auto",
        threads: int | None = None,
        max_false_positives: float = 0.005,
    ) -> None:
        if method not in get_args(Choice) or device not in get_args(Device):
            raise ValueError(f"method must be one of {get_args(Choice)}, and device one of {get_args(Device)}")
        if not 0 < max_false_positives < 1 or (threads is not None and threads < 1):
            raise ValueError("max_false_positives must lie between 0 and 1, and threads must be 1 or more")
        folder = SHIPPED_MODEL if model is None else Path(model)
        self._manifest = Manifest.load(folder)
        self._calibration = self._manifest.calibration
        self._threshold = self._calibration.threshold(method, max_false_positives)
        self._threads = threads or allowed_cores()
        self._on_gpu = uses_gpu(device)
        self._cascade = Cascade(folder, self._manifest, method, "cuda" if self._on_gpu else None)
        if self._cascade.t5 is None:
            self._threshold = self._calibration.threshold("ensemble", max_false_positives)

    def score(self, text: str | None) -> Score:
        return self._decide([[text]])[0]

    def score_many(self, texts: Iterable[str | None]) -> list[Score]:
        """One score for each text, on all allowed cores. A missing value scores 0.5."""
        if isinstance(texts, str | bytes) or hasattr(texts, "columns"):
            raise TypeError("score_many takes many texts, such as a list or one column; for one text, call score")
        return list(self.stream([text] for text in texts))

    def compare(self, text1: str | None, text2: str | None) -> Comparison:
        """Which is which, given that one text is human and the other machine-written."""
        return self._compare(self._settle([[text1, text2]])[0])

    def stream(self, cases: Iterable[Sequence[object]]) -> Iterator[Score]:
        """Score cases of one or two texts lazily and in order. A pair gives a Comparison."""
        size, threads = (_GPU_CASES, 1) if self._on_gpu else (1, self._threads)
        for results in ordered_map(self._decide, batched(cases, size), threads):
            yield from results

    def inspect(self, text: str) -> Inspection:
        """Read all of a document, and mark the passages that look machine-written."""
        reading = Reading.of(text)
        long = reading.words > 100 * _WINDOWS_WORTH_THREADS
        self._cascade.read_whole(reading, partial(ordered_map, threads=self._threads if long else 1))
        score = self._judge(reading)
        if self._cascade.t5 is None or not reading.t5_margins or self._obstacle(reading):
            return Inspection(score.probability, score.verdict, score.method, score.reason, reading.words, None, ())
        rule, log_odds = self._calibration.passages, passages.window_log_odds(reading, self._calibration.t5)
        verdict, reason, marks = score.verdict, score.reason, [False]
        if verdict == "machine" or passages.strongest_run(log_odds, rule.gate_offset) > rule.gate:
            marks = passages.mark(log_odds, rule.offset, rule.cost)
        if verdict == "machine" and not any(marks):
            marks = [True]  # The evidence is spread over the whole text.
        elif verdict != "machine" and any(marks):
            verdict, reason = "undecided", "some passages look machine-written, but not the text as a whole"
        marked = passages.locate(text, marks, self._cascade.t5.vocabulary.encode)
        return Inspection(
            score.probability, verdict, score.method, reason, reading.words, sum(marks) / len(marks), marked
        )

    @property
    def threads(self) -> int:
        return self._threads

    def _settle(self, cases: Sequence[Sequence[object]]) -> list[list[Reading]]:
        if any(isinstance(case, str) or len(case) not in (1, 2) for case in cases):
            raise TypeError("a case is a list of one or two texts")
        readings = [[Reading.of(text, MOST_CHARACTERS) for text in case] for case in cases]
        self._cascade.settle(readings)
        return readings

    def _decide(self, cases: Sequence[Sequence[object]]) -> list[Score]:
        return [self._judge(case[0]) if len(case) == 1 else self._compare(case) for case in self._settle(cases)]

    def _unvalidated(self, reading: Reading) -> str:
        language = language_of(reading.text)
        if reading.no_evidence or language in self._manifest.languages:
            return ""
        return f"the model was not validated on this language ({language})"

    def _obstacle(self, reading: Reading) -> str:
        """Why a text can get no verdict, whatever its score."""
        too_short = f"the text is too short (under {FEWEST_WORDS_FOR_A_VERDICT} words)" * (
            reading.words < FEWEST_WORDS_FOR_A_VERDICT
        )
        return (
            reading.no_evidence
            or self._unvalidated(reading)
            or (reading.why if reading.method == "none" else too_short)
        )

    def _judge(self, reading: Reading) -> Score:
        if reason := self._unvalidated(reading):
            return Score(0.5, "undecided", "none", reason)
        log_odds = reading.log_odds(self._calibration)
        if reading.words < _FEWEST_WORDS_TO_ACCUSE:
            log_odds = min(log_odds, 0.0)  # People write stock phrases too.
        probability = sigmoid(log_odds)
        if reason := self._obstacle(reading):
            return Score(probability, "undecided", reading.method, reason)
        if log_odds > self._threshold or probability < _HUMAN_BELOW:
            return Score(probability, "machine" if log_odds > 0 else "human", reading.method, _why(reading))
        return Score(probability, "undecided", reading.method, "the evidence is too weak either way")

    def _compare(self, pair: Case) -> Comparison:
        probability = sigmoid(self._calibration.pair_scale * self._cascade.margin(pair))
        methods = {reading.method for reading in pair} - {"none"}
        method: Method = "t5+ensemble" if len(methods) > 1 else next(iter(methods), "none")
        reasons = [_why(reading) for reading in pair]
        reason = reasons[0] if reasons[0] == reasons[1] else f"text1: {reasons[0]}; text2: {reasons[1]}"
        verdict: Verdict = "machine" if probability > 0.5 else "human"
        if max(probability, 1 - probability) < _SURE_OF_A_PAIR:
            verdict, reason = "undecided", f"the texts score too much alike ({reason})"
        first, second = (sigmoid(reading.log_odds(self._calibration)) for reading in pair)
        return Comparison(probability, verdict, method, reason, (first, second))


def _why(reading: Reading) -> str:
    return (
        reading.no_evidence or reading.why or ("T5 was sure before the end" if reading.unread else "T5 read the text")
    )
