"""PAN's input lines and answer lines."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from predictor.detector import MOST_CHARACTERS
from predictor.errors import InputError
from predictor.records import Problem, Record, WrittenFloat, format_of, read_jsonl

PAIR_KEY, SINGLE_KEY = "is_human", "label"
ANSWERS_FILE = "predictions.jsonl"

Id = str | int | float
# Takes a finding, and whether it is a fault and not a mere oddity.
Report = Callable[[Problem | InputError, bool], None]


@dataclass(frozen=True, slots=True)
class Case:
    id: Id
    texts: list[str | None]
    keys: tuple[str, ...]
    place: tuple[int, int]  # The file's index and the line.

    def answer(self, score: float) -> str:
        scores = "".join(f', "{key}": {score!r}' for key in self.keys)
        return f'{{"id": {spell(self.id)}{scores}}}\n'


def spell(case_id: Id) -> str:
    return case_id.spelling if isinstance(case_id, WrittenFloat) else json.dumps(case_id)


def id_of(record: Record) -> Id | Problem:
    found = record.fields.get("id")
    if isinstance(found, str | WrittenFloat) or type(found) is int:
        return found
    return record.problem("no 'id'" if found is None else "'id' must be a string or a number")


def find_input(path: Path) -> Path:
    """The file itself, or the one dataset in a folder."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        if format_of(path) in (".csv", ".tsv"):
            raise InputError(f"{path}: predict reads JSON Lines; for CSV, use 'predictor check'")
        return path
    candidates = datasets_in(path)
    preferred = [file for file in candidates if file.name == "dataset.jsonl"] or [
        file for file in candidates if file.name.startswith("dataset.")
    ]
    if len(preferred or candidates) > 1:
        names = ", ".join(file.name for file in (preferred or candidates)[:5])
        raise InputError(f"{path} holds several datasets ({names}): name the one to score")
    return (preferred or candidates)[0]


def datasets_in(folder: Path) -> list[Path]:
    def is_dataset(file: Path) -> bool:
        name = file.name.lower()
        is_truth = "truth" in re.split(r"[-_. ]", name)
        return (
            format_of(file) == ".jsonl"
            and not (is_truth or name.startswith(".") or name == ANSWERS_FILE)
            and file.is_file()
        )

    found = sorted(filter(is_dataset, folder.iterdir()))
    if not found:
        raise InputError(f"{folder} holds no .jsonl dataset (truth files and {ANSWERS_FILE} do not count)")
    return found


def _case(record: Record, case_id: Id, file: int, report: Report) -> Case:
    fields = record.fields
    names = ["text1", "text2"] if "text1" in fields or "text2" in fields else ["text"]
    keys: tuple[str, ...] = (PAIR_KEY,) if len(names) == 2 else (SINGLE_KEY,)
    if not any(name in fields for name in names):
        report(record.problem("no 'text', and no 'text1' and 'text2'; the case scores 0.5"), True)
        keys = (PAIR_KEY, SINGLE_KEY)  # Either evaluator crashes on a line without its key.
    elif odd := [name for name in names if not isinstance(fields.get(name), str)]:
        report(record.problem(f"'{odd[0]}' is missing or not a string, and counts as no evidence"), False)
    texts = [text[:MOST_CHARACTERS] if isinstance(text := fields.get(name), str) else None for name in names]
    return Case(case_id, texts, keys, (file, record.line))


def read_cases(files: Sequence[Path], report: Report) -> Iterator[Case]:
    """Every case that has an id."""
    seen: set[Id] = set()
    for index, path in enumerate(files):
        try:
            for record in read_jsonl(path):
                if isinstance(record, Problem):
                    report(record, True)
                elif isinstance(case_id := id_of(record), Problem):
                    report(case_id, True)
                else:
                    if case_id in seen:
                        report(
                            record.problem(f"the id {spell(case_id):.80} is repeated; PAN counts only its last answer"),
                            False,
                        )
                    seen.add(case_id)
                    yield _case(record, case_id, index, report)
        except InputError as error:  # Such as a download cut short: what came before still counts.
            report(error, True)
