"""Reads a test suite: `pairs/` and `texts/`, each with `dataset.jsonl` and `truth.jsonl`."""

from pathlib import Path
from typing import Any

from predictor.records import only_records, read_jsonl

Row = dict[str, Any]


def labelled(folder: Path) -> list[Row]:
    """Each case with its truth, and its set under `set`."""
    dataset, truth = (
        {record.fields["id"]: record.fields for record in only_records(read_jsonl(folder / name))}
        for name in ("dataset.jsonl", "truth.jsonl")
    )
    rows = [dataset[key] | truth[key] for key in dataset]
    return [row | {"set": (row.get("source_id") or row["source"]).split("/")[0]} for row in rows]


def first_words(text: str, count: int) -> str:
    return " ".join(text.split()[:count])


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def fill(page: Path, name: str, content: str) -> None:
    """Replace what stands between a page's two marks of this name."""
    mark = f"<!-- {name} -->"
    before, _, after = page.read_text(encoding="utf-8").split(mark)
    page.write_text(f"{before}{mark}\n{content}\n{mark}{after}", encoding="utf-8")
