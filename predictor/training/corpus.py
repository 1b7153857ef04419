"""Reads training data: JSON Lines with labels, PAN 2024's folders and DAIGT-style CSV."""

import multiprocessing
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from predictor.errors import InputError
from predictor.language import language_of
from predictor.records import Record, format_of, only_records, read_table
from predictor.training.examples import Example, clean, without_near_duplicates
from predictor.training.recipe import DataRecipe

_FORMATS = (".jsonl", ".ndjson", ".csv", ".tsv")
_SHARED_OPENING_WORDS = 30
_BYTES_WORTH_PROCESSES = 10**7
_LABEL_WORDS = {"false": 0, "human": 0, "true": 1, "machine": 1, "ai": 1}


def data_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        inside = (file for file in path.rglob("*") if format_of(file) in _FORMATS and not file.name.startswith("."))
        found = sorted(inside) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no .jsonl or .csv file")
        files += found
    return files


def _label(written: str) -> int | None:
    try:
        return {0.0: 0, 1.0: 1}.get(float(written.replace(",", ".")))
    except ValueError:
        return _LABEL_WORDS.get(written)


def _example(record: Record, recipe: DataRecipe) -> Example:
    fields, name = record.fields, record.path.name.split(".")[0]
    if "text" not in fields:
        raise InputError(str(record.problem("no 'text'")))
    label, topic = fields.get("label", fields.get("generated")), fields.get("topic") or fields.get("prompt_name")
    if label is None and (name == "human" or record.path.resolve().parent.name == "machines"):
        # PAN 2024: the place gives the label, and ids are MODEL/TOPIC/ARTICLE.
        parts = str(fields.get("id", "")).split("/")
        label, topic = name != "human", parts[-2] if len(parts) > 2 else f"line {record.line}"
    is_machine = _label(str(label).strip().lower())
    if is_machine is None:
        raise InputError(str(record.problem(f"'label' must be 0 (human) or 1 (machine), not {label!r:.40}")))
    source = str(fields.get("source") or name).strip()
    skipped = _SHARED_OPENING_WORDS if is_machine and source in recipe.shared_opening_sources else 0
    text = clean(fields["text"], skipped) if isinstance(fields["text"], str) else ""
    return Example(
        text,
        is_machine,
        source,
        topic=str(topic or zlib.crc32(text.encode())).strip(),
        genre=str(fields.get("genre") or "other"),
        lang=str(fields.get("lang") or language_of(text)),
        attack=str(fields.get("attack") or "none"),
    )


def _read_file(path: Path, recipe: DataRecipe) -> list[Example]:
    return [_example(record, recipe) for record in only_records(read_table(path, "text"))]


def read_examples(files: Sequence[Path], recipe: DataRecipe, threads: int, say: Callable[[str], None]) -> list[Example]:
    """Cleaned texts, without empty ones and near-duplicates."""
    read = partial(_read_file, recipe=recipe)
    if threads > 1 and sum(file.stat().st_size for file in files) > _BYTES_WORTH_PROCESSES:
        with ProcessPoolExecutor(threads, multiprocessing.get_context("spawn")) as pool:
            by_file = list(pool.map(read, files))
    else:
        by_file = list(map(read, files))
    everything = [example for examples in by_file for example in examples]
    # Humans first: where a machine hardly changed a human text, the human label is the true one.
    filled = sorted((example for example in everything if example.text), key=lambda example: example.label)
    kept = list(without_near_duplicates(filled, recipe.near_duplicate))
    machine = sum(example.label for example in kept)
    say(
        f"Read {len(kept) - machine:,} human and {machine:,} machine texts; "
        f"dropped {len(everything) - len(filled):,} empty ones and {len(filled) - len(kept):,} near-duplicates"
    )
    return kept


def read_unlabelled(path: Path) -> list[str]:
    """The texts of a test file, of pairs or single texts."""
    records = (record.fields for record in only_records(read_table(path, "text")))
    return [
        clean(text)
        for fields in records
        for key in ("text", "text1", "text2")
        if isinstance(text := fields.get(key), str)
    ]
