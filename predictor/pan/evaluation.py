"""Compares answers with the truth, as PAN's two evaluators do."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from predictor.errors import InputError
from predictor.files import replacing
from predictor.pan.cases import PAIR_KEY, SINGLE_KEY, Id, id_of, spell
from predictor.pan.metrics import METRICS, as_written, found_at, measure
from predictor.records import Problem, Record, only_records, read_jsonl

CONTROL_SET = "homoglyph-none"  # The undisguised twin of other sets, which the macro would count twice.
OUTPUT_FILES = ("evaluation.json", "evaluation.prototext")


@dataclass(frozen=True)
class Evaluation:
    pairs: bool
    ids: list[Id]
    truth: np.ndarray
    scores: np.ndarray
    missing: int
    groups: dict[str, dict[str, list[int]]]  # Under PAN's key for the grouping, each group's rows.

    @property
    def sets(self) -> dict[str, list[int]]:
        return self.groups.get("_sources" if self.pairs else "_eval-source", {})

    def measure(self, rows: list[int] | np.ndarray | slice = slice(None)) -> dict[str, float]:
        return measure(self.truth[rows], self.scores[rows], self.pairs)

    @property
    def macro(self) -> float | None:
        """The average `mean` over the sets that hold both classes, without the control."""
        means = [
            self.measure(rows)["mean"]
            for name, rows in self.sets.items()
            if name != CONTROL_SET and len(set(self.truth[rows])) == 2
        ]
        return float(np.mean(means)) if means else None

    def table(self) -> list[tuple[str, int, dict[str, float]]]:
        """Name, size and metrics of each set, then of all cases."""
        return [
            (name, len(rows), self.measure(rows))
            for name, rows in [*self.sets.items(), ("all", list(range(len(self.ids))))]
        ]

    def summary(self) -> str:
        parts = [f"Non-answers: {np.mean(self.scores == 0.5):.1%}."]
        if not self.pairs and not self.truth.all():
            parts.append(f"Human texts above 0.5: {np.mean(self.scores[~self.truth] > 0.5):.1%}.")
            if self.truth.any():
                parts.append(
                    f"Machine texts found at 1% false positives: {found_at(self.truth, self.scores, 0.01):.1%}."
                )
        return " ".join(parts)

    def save(self, folder: Path) -> None:
        result: dict[str, Any] = as_written(self.truth, self.scores, self.pairs)
        measures = "".join(
            f'measure{{\n  key: "{name.title()}"\n  value: "{result[name]}"\n}}\n'
            for name in METRICS
            if result[name] is not None
        )
        for key, groups in self.groups.items():
            result[key] = {
                name: as_written(self.truth[rows], self.scores[rows], self.pairs) for name, rows in groups.items()
            }
        for name, content in zip(OUTPUT_FILES, (json.dumps(result, indent=4) + "\n", measures), strict=True):
            with replacing(folder / name) as draft:
                draft.write_text(content, encoding="utf-8")


def _identified(path: Path) -> Iterator[tuple[Id, Record]]:
    for record in only_records(read_jsonl(path)):
        if isinstance(case_id := id_of(record), Problem):
            raise InputError(str(case_id))
        yield case_id, record


def _true_class(record: Record, key: str) -> bool:
    value = record.fields.get(key)
    if key == PAIR_KEY and value in ([True, False], [False, True]):
        return bool(value[1])
    if value not in (0, 1):
        forms = "[true, false], [false, true], 0 or 1" if key == PAIR_KEY else "0 or 1"
        raise InputError(str(record.problem(f"the true '{key}' must be {forms}, not {value!r:.40}")))
    return bool(value)


def _score(record: Record, key: str) -> float:
    value = record.fields.get(key)
    if not isinstance(value, int | float) or not abs(value) < 1e300:
        raise InputError(str(record.problem(f"'{key}' must be a finite number, not {value!r:.40}")))
    return float(value)


def _groups(records: list[Record], pairs: bool) -> dict[str, dict[str, list[int]]]:
    groupings = (
        {"source_id": "_sources"} if pairs else {field: f"_eval-{field}" for field in ("source", "model", "genre")}
    )
    groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for field, key in groupings.items():
        for row, record in enumerate(records):
            if (name := record.fields.get(field)) is not None:
                groups[key][str(name).split("/")[0] if pairs else str(name)].append(row)
    return {key: dict(sorted(group.items())) for key, group in groups.items()}


def evaluate(answers_file: Path, truth_file: Path) -> Evaluation:
    truth = dict(_identified(truth_file))
    if not truth:
        raise InputError(f"{truth_file} holds no cases")
    records = list(truth.values())
    pairs = PAIR_KEY in records[0].fields
    key = PAIR_KEY if pairs else SINGLE_KEY
    classes = np.array([_true_class(record, key) for record in records])
    answers = {}
    for case_id, record in _identified(answers_file):
        if case_id not in truth:
            raise InputError(str(record.problem(f"the id {spell(case_id):.80} is not in {truth_file}")))
        answers[case_id] = _score(record, key)
    scores = np.array([answers.get(case_id, 0.5) for case_id in truth])
    return Evaluation(pairs, list(truth), classes, scores, len(truth) - len(answers), _groups(records, pairs))
