"""`predictor check`."""

import json
import os
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

import jsonlines

from predictor.cli.arguments import detector_options
from predictor.cli.console import count, printable, progress, say
from predictor.detector import Detector
from predictor.documents.sources import STANDARD_INPUT, Document, find_files, read_documents
from predictor.errors import InputError
from predictor.files import prepare_outputs
from predictor.parallel import ordered_map
from predictor.reports.checked import COLUMNS, Checked, chance, percent, write_csv

_ROW = "{:<9}  {:>5}  {:>6}  {:>6}  {}"
_REPORT_SIGNS = (b'<meta name="generator" content="predictor">', ",".join(COLUMNS).encode())


def _is_our_report(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        opening = file.read(200)
    return any(sign in opening for sign in _REPORT_SIGNS)


def _row(checked: Checked) -> str:
    name, result = checked.document.name, checked.result
    if result is None:
        return _ROW.format("not read", "-", "-", "-", printable(f"{name}: {checked.document.error}"))
    note = f": {result.reason}" if result.verdict == "undecided" else ""
    score = "-" if result.method == "none" else chance(result.probability)
    return _ROW.format(result.verdict, score, percent(result.machine_share), result.words, printable(name + note))


def _inputs(arguments: Namespace) -> list[Path]:
    if not arguments.paths and sys.stdin.isatty():
        raise InputError("name a file or folder, or pipe a text in")
    # An earlier run's report may lie in the folder that it describes.
    files = [
        file
        for file in find_files(arguments.paths or [STANDARD_INPUT])
        if file in arguments.paths or not _is_our_report(file)
    ]
    if not files:
        raise InputError(f"no documents in {', '.join(map(str, arguments.paths))}")
    return files


def run(arguments: Namespace) -> int:
    files = _inputs(arguments)
    prepare_outputs([path for path in (arguments.csv, arguments.html) if path], files)
    detector = Detector(**detector_options(arguments), max_false_positives=arguments.max_false_positives)

    def check(document: Document) -> Checked:
        return Checked(document, None if document.error else detector.inspect(document.text))

    documents = (document for file in files for document in read_documents(file, arguments.column))
    results = ordered_map(check, documents, detector.threads)
    lines = jsonlines.Writer(sys.stdout, dumps=json.dumps, flush=True)
    if not arguments.json:
        print(_ROW.format("verdict", "score", "marked", "words", "document"))
    verdicts: Counter[str] = Counter()
    rows, pages = [], []
    # On a terminal, the rows themselves show the progress.
    for checked in results if sys.stdout.isatty() else progress(results, "documents"):
        verdicts[checked.result.verdict if checked.result else "not read"] += 1
        if arguments.json:
            lines.write(checked.fields())
        else:
            print(_row(checked), flush=True)
        if arguments.csv:
            rows.append(checked.fields())
        if arguments.html:
            pages.append(checked)
    if arguments.csv:
        write_csv(arguments.csv, rows)
    if arguments.html:
        from predictor.reports.check_page import write_check_page

        write_check_page(arguments.html, pages, arguments.max_false_positives)
    tally = "".join(f", {number:,} {verdict}" for verdict, number in sorted(verdicts.items()))
    say(f"{count(verdicts.total(), 'document')}{tally}. A score is not proof of who wrote a text.")
    return 1 if verdicts["not read"] else 0
