"""`predictor predict`."""

import hashlib
import json
import time
import uuid
from argparse import Namespace
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from predictor.cli.arguments import detector_options
from predictor.cli.console import Findings, count, progress, say
from predictor.detector import Detector
from predictor.files import prepare_outputs
from predictor.manifest import ENSEMBLE, FILE, SHIPPED_MODEL, T5, Manifest, checksum
from predictor.pan.cases import ANSWERS_FILE, Case, datasets_in, find_input, read_cases
from predictor.pan.journal import Journal
from predictor.results import Comparison, Score
from predictor.version import VERSION


def _run_name(files: Sequence[Path], arguments: Namespace) -> str:
    """Changes with anything that could change a score."""
    model = arguments.model or SHIPPED_MODEL
    weights = [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns)
        for part in (T5, ENSEMBLE)
        for file in sorted((model / part).glob("*"))
    ]
    inputs = [checksum(file) if file.is_file() else uuid.uuid4() for file in files]  # A pipe can be read only once.
    settings = VERSION, arguments.method, arguments.device, bool(arguments.details)
    return hashlib.sha256(repr((inputs, checksum(model / FILE), weights, settings)).encode()).hexdigest()


def _score(files: Sequence[Path], cases: Iterator[Case], arguments: Namespace) -> Iterator[tuple[Case, Score]]:
    if arguments.ray:
        from predictor.cluster import score_on_ray

        return score_on_ray(arguments.ray, files, cases, detector_options(arguments))
    # `tee` would hold on to dozens of past cases, which can be very large.
    waiting: deque[Case] = deque()

    def texts() -> Iterator[list[str | None]]:
        for case in cases:
            waiting.append(case)
            yield case.texts

    return ((waiting.popleft(), score) for score in Detector(**detector_options(arguments)).stream(texts()))


def _details(case: Case, score: Score) -> str:
    probabilities = score.probabilities if isinstance(score, Comparison) else [score.probability]
    more = json.dumps({"probabilities": probabilities, "method": score.method, "reason": score.reason})
    return case.answer(score.probability).removesuffix("}\n") + f", {more[1:]}\n"


def run(arguments: Namespace) -> int:
    started = time.monotonic()
    files = (
        datasets_in(arguments.input) if arguments.ray and arguments.input.is_dir() else [find_input(arguments.input)]
    )
    Manifest.load(arguments.model or SHIPPED_MODEL)
    result, details = arguments.output / ANSWERS_FILE, arguments.details
    prepare_outputs([result, *filter(None, [details])], files)
    if details and details.suffix == ".jsonl" and details.parent.samefile(arguments.output):
        say(f"warning: TIRA accepts only one .jsonl file in the output folder, and {details} is a second")

    findings = Findings()
    cases = read_cases(files, findings)
    first = list(islice(cases, 1))
    if not first:
        if findings.faults != 1:
            say(f"error: {arguments.input} holds no case that can be read")
        if not result.exists():
            result.touch()
        return 2

    methods: Counter[str] = Counter()
    with Journal(arguments.output, details, _run_name(files, arguments)) as journal:
        if journal.done:
            say(f"Going on after the {count(journal.done, 'case')} of an earlier run")
        scored = _score(files, islice(chain(first, cases), journal.done, None), arguments)
        for case, score in progress(scored, "cases", journal.done):
            journal.add(case.answer(score.probability), _details(case, score) if details else "")
            methods[score.method] += 1
    seconds = time.monotonic() - started
    by_method = "".join(f", {number:,} by {method}" for method, number in methods.most_common()).replace(
        "by none", "without evidence"
    )
    say(
        f"Scored {count(methods.total(), 'case')} in {seconds:.1f} s ({methods.total() / seconds:.1f}/s)"
        f"{by_method}{findings.summary()}; wrote {result}"
    )
    return 1 if findings.faults else 0
