"""A checked document, and its row in JSON and CSV."""

import csv
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from predictor.documents.sources import Document
from predictor.files import replacing
from predictor.results import Inspection

COLUMNS = ("document", "verdict", "probability", "machine_share", "words", "method", "reason", "error")
# Also after a character at which a spreadsheet set to another locale would start a new cell.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Checked:
    document: Document
    result: Inspection | None  # None if the document could not be read.

    def fields(self) -> dict[str, Any]:
        known = asdict(self.result) if self.result else {"passages": []}
        return dict.fromkeys(COLUMNS) | known | {"document": self.document.name, "error": self.document.error or None}


def write_csv(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    # Excel needs the byte-order mark to read UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for row in rows:
            writer.writerow(
                _FORMULA_START.sub("'", cell) if isinstance(cell := row[column], str) else cell for column in COLUMNS
            )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def chance(probability: float) -> str:
    """Never 0% or 100%: no score is certain."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else percent(probability)
