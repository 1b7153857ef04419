"""The page that `check --html` writes."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from predictor.reports.checked import Checked
from predictor.reports.pages import write_page


def _stretches(checked: Checked) -> list[tuple[str, bool]]:
    """The whole text in pieces, each with whether it is marked."""
    text, passages = checked.document.text, checked.result.passages if checked.result else ()
    edges = [0, *(edge for passage in passages for edge in (passage.start, passage.end)), len(text)]
    return [(text[start:end], index % 2 == 1) for index, (start, end) in enumerate(pairwise(edges)) if start < end]


def write_check_page(path: Path, documents: Sequence[Checked], max_false_positives: float) -> None:
    counts = Counter(each.result.verdict if each.result else "unread" for each in documents)
    write_page(
        path,
        "check.html",
        documents=documents,
        counts=counts,
        stretches=_stretches,
        one_in=round(1 / max_false_positives),
    )
