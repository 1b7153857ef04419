"""The command line's grammar."""

import argparse
import math
import os
from pathlib import Path
from typing import Any

from predictor.version import VERSION


def positive_integer(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError
    return number


def positive_number(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise ValueError
    return number


def share(text: str) -> float:
    number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 < number <= 0.1:
        raise argparse.ArgumentTypeError("give a share above 0 and up to 10%, such as 0.005 or 0.5%")
    return number


def detector_options(arguments: argparse.Namespace) -> dict[str, Any]:
    model = arguments.model and arguments.model.resolve()
    return {"model": model, "method": arguments.method, "device": arguments.device, "threads": arguments.threads}


def build_parser() -> argparse.ArgumentParser:
    hardware = argparse.ArgumentParser(add_help=False)
    hardware.add_argument(
        "--threads",
        type=positive_integer,
        metavar="N",
        help="default: the cores that the affinity and the CPU quota allow",
    )
    hardware.add_argument(
        "--device", choices=["auto", "cpu", "cuda"], default="auto", help="auto takes a GPU if torch finds one"
    )
    scoring = argparse.ArgumentParser(add_help=False, parents=[hardware])
    scoring.add_argument(
        "--method",
        choices=["auto", "t5", "ensemble"],
        default="auto",
        help="auto is T5, with the ensemble as its fallback",
    )
    scoring.add_argument("--model", type=Path, metavar="DIR", help="a model folder (default: the shipped one)")

    parser = argparse.ArgumentParser(prog="predictor", description="Detects machine-written text.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    predict = commands.add_parser("predict", parents=[scoring], help="score PAN's pairs or single texts")
    predict.add_argument(
        "input",
        type=Path,
        nargs="?",
        default=os.environ.get("inputDataset") or "/input",
        metavar="INPUT",
        help="a JSONL file, or its folder (default: $inputDataset, else /input)",
    )
    predict.add_argument(
        "output",
        type=Path,
        nargs="?",
        default=os.environ.get("outputDir") or "/output",
        metavar="OUTPUT_DIR",
        help="gets predictions.jsonl (default: $outputDir, else /output)",
    )
    predict.add_argument(
        "--details", type=Path, metavar="FILE", help="write each text's probability, the method and the reason"
    )
    predict.add_argument("--ray", metavar="ADDRESS", help="score every shard in the INPUT folder on this Ray cluster")

    check = commands.add_parser(
        "check", parents=[scoring], help="check documents, and mark their machine-like passages"
    )
    check.add_argument(
        "paths", type=Path, nargs="*", metavar="PATH", help="files or folders; '-' or nothing reads standard input"
    )
    check.add_argument("--json", action="store_true", help="print one JSON object a document, in place of the table")
    check.add_argument("--csv", type=Path, metavar="FILE", help="write a spreadsheet")
    check.add_argument("--html", type=Path, metavar="FILE", help="write a report with the passages shaded")
    check.add_argument(
        "--column", default="text", metavar="NAME", help="the text column of CSV and JSONL files (default: text)"
    )
    check.add_argument(
        "--max-false-positives",
        type=share,
        default=0.005,
        metavar="SHARE",
        help="of held-out human texts that may be called machine (default: 0.5%%)",
    )

    evaluate = commands.add_parser("evaluate", help="compute PAN's metrics")
    evaluate.add_argument("answers", type=Path, metavar="ANSWERS")
    evaluate.add_argument("truth", type=Path, metavar="TRUTH")
    evaluate.add_argument(
        "output", type=Path, metavar="OUTPUT_DIR", help="gets evaluation.json and evaluation.prototext"
    )
    evaluate.add_argument(
        "--html", type=Path, metavar="FILE", help="write a page with the table, plots and the worst errors"
    )
    evaluate.add_argument(
        "--dataset", type=Path, metavar="FILE", help="the scored file, to show the worst errors' texts in that page"
    )

    train = commands.add_parser("train", parents=[hardware], help="make a model folder from labelled texts")
    train.add_argument("data", type=Path, nargs="+", metavar="DATA", help="JSONL or CSV files, or folders of them")
    train.add_argument("--out", type=Path, required=True, metavar="DIR")
    train.add_argument("--minutes", type=positive_number, default=60, help="the time budget (default: 60)")
    train.add_argument("--seed", type=int, default=0)
    train.add_argument("--recipe", default="default", metavar="NAME", help="default, lin, zhou or a TOML file")
    start = train.add_mutually_exclusive_group()
    start.add_argument(
        "--checkpoint", metavar="NAME", help="a T5 checkpoint's name or folder (default: google-t5/t5-small)"
    )
    start.add_argument("--from", dest="start", metavar="DIR", help="go on from a model folder, or from 'shipped'")
    train.add_argument(
        "--vocabulary-from",
        type=Path,
        metavar="FILE",
        help="fit the ensemble's vocabulary on these test texts, as Zhou did; PAN forbids it",
    )
    return parser
