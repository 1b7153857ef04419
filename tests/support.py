"""Paths, sample texts and helpers that the tests share."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest

from predictor.cli.main import main

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures"
EXAMPLES = ROOT / "examples"
DEV = ROOT.parent / "shared/dev"
TINY_MODEL = FIXTURES / "format-1"
PREDICTOR = [sys.executable, "-m", "predictor"]

needs_dev = pytest.mark.skipif(not DEV.is_dir(), reason="the development suite is not beside the checkout")


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def cli(*arguments):
    return main([str(argument) for argument in arguments])


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def evaluate_pairs(answers, truth, folder):
    """With our evaluator, or with the command in $PAN_EVALUATOR."""
    command = shlex.split(os.environ.get("PAN_EVALUATOR", "")) or [*PREDICTOR, "evaluate"]
    folder.mkdir(exist_ok=True)
    subprocess.run([*command, answers, truth, folder], check=True)
    return json.loads((folder / "evaluation.json").read_text())


HUMAN, MACHINE, OTHER_HUMAN, OTHER_MACHINE = (row["text"] for row in read(EXAMPLES / "texts/dataset.jsonl"))
RUSSIAN = "Вчера мы долго гуляли по старому парку, а потом пили чай с вареньем у бабушки на даче и говорили о погоде."
