"""Scores a suite with the shipped model, and rewrites the figures of the model card."""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.documents import document_figures
from benchmarks.suite import fill, labelled, markdown_table
from predictor.cli.main import main as predictor
from predictor.manifest import SHIPPED_MODEL
from predictor.pan.evaluation import CONTROL_SET, Evaluation, evaluate
from predictor.pan.metrics import found_at
from predictor.reports.evaluation_page import calibration_points
from predictor.reports.pages import TEMPLATES

CARD, RECORD = SHIPPED_MODEL / "README.md", SHIPPED_MODEL / "results.json"
_RESAMPLES = 1000
_LENGTH_CLASSES = {"under 100 words": (0, 100), "100 to 299 words": (100, 300), "300 words or more": (300, np.inf)}


def score(folder: Path, method: str = "auto") -> Evaluation:
    with tempfile.TemporaryDirectory() as out:
        if predictor(["predict", str(folder), out, "--method", method]):
            raise SystemExit(f"could not score {folder}")
        return evaluate(Path(out, "predictions.jsonl"), folder / "truth.jsonl")


def _resampled(figure: Callable[[np.ndarray], float], rows: list[int]) -> np.ndarray:
    return np.array([figure(sample) for sample in np.random.default_rng(rows[0]).choice(rows, (_RESAMPLES, len(rows)))])


def _interval(value: float, samples: np.ndarray, form: str = ".3f") -> str:
    low, high = np.quantile(samples, [0.025, 0.975])
    return f"{value:{form}} ({low:{form}}–{high:{form}})"


def _pair_table(suite: Path, ours: dict[str, Evaluation]) -> str:
    peers = [
        evaluate(suite / f"peers/pan-{name}-pairs.jsonl", suite / "pairs/truth.jsonl") for name in ("tfidf", "ppmd")
    ]
    auto, *others = [*ours.values(), *peers]
    samples = {name: _resampled(lambda sample: auto.measure(sample)["mean"], rows) for name, rows in auto.sets.items()}
    table = [
        [
            name,
            str(len(rows)),
            _interval(auto.measure(rows)["mean"], samples[name]),
            *(f"{other.measure(rows)['mean']:.3f}" for other in others),
        ]
        for name, rows in auto.sets.items()
    ]
    macros = np.mean([each for name, each in samples.items() if name != CONTROL_SET], axis=0)
    table.append(
        ["**Macro**", "", _interval(auto.macro or 0, macros, ".4f"), *(f"{other.macro:.4f}" for other in others)]
    )
    return markdown_table(["Set", "Pairs", *(f"`{method}`" for method in ours), "PAN's TF-IDF", "PAN's PPMd"], table)


def _text_table(suite: Path, ours: Evaluation) -> str:
    peer = evaluate(suite / "peers/pan-tfidf-texts.jsonl", suite / "texts/truth.jsonl")
    figures: dict[str, Callable[[Evaluation, np.ndarray], float]] = {
        "`mean`": lambda run, rows: run.measure(rows)["mean"],
        "AUC": lambda run, rows: run.measure(rows)["roc-auc"],
        "Machine texts found at 1% false positives": lambda run, rows: found_at(
            run.truth[rows], run.scores[rows], 0.01
        ),
        "Machine texts above 0.5": lambda run, rows: np.mean(run.scores[rows][run.truth[rows]] > 0.5),
        "Human texts above 0.5": lambda run, rows: np.mean(run.scores[rows][~run.truth[rows]] > 0.5),
        "Non-answers": lambda run, rows: np.mean(run.scores[rows] == 0.5),
    }
    every = np.arange(len(ours.ids))
    table = [
        [
            name,
            _interval(figure(ours, every), _resampled(partial(figure, ours), every.tolist())),
            f"{figure(peer, every):.3f}",
        ]
        for name, figure in figures.items()
    ]
    return markdown_table([f"{len(every):,} single texts", "`auto`", "PAN's TF-IDF"], table)


def _rate_table(ours: Evaluation, words: np.ndarray) -> str:
    groups = {name: np.array(rows) for name, rows in ours.sets.items()}
    groups |= {name: np.flatnonzero((words >= low) & (words < high)) for name, (low, high) in _LENGTH_CLASSES.items()}

    def above_half(scores: np.ndarray) -> str:
        return f"{np.mean(scores > 0.5):.1%} ({np.sum(scores > 0.5)} of {len(scores)})" if len(scores) else ""

    table = [
        [name, *(above_half(ours.scores[rows][ours.truth[rows] == label]) for label in (False, True))]
        for name, rows in groups.items()
    ]
    return markdown_table(["Set or length", "Human texts above 0.5", "Machine texts above 0.5"], table)


def main(suite: Path) -> None:
    pairs = {method: score(suite / "pairs", method) for method in ("auto", "t5", "ensemble")}
    texts, rows = score(suite / "texts"), labelled(suite / "texts")
    fill(CARD, "pairs", _pair_table(suite, pairs))
    fill(CARD, "texts", _text_table(suite, texts))
    fill(CARD, "rates", _rate_table(texts, np.array([len(row["text"].split()) for row in rows])))
    fill(CARD, "documents", document_figures(rows))
    plot = TEMPLATES.from_string('{% from "plot.svg" import plot %}{{ plot(points, "Mean score", "Share: machine") }}')
    (SHIPPED_MODEL / "calibration.svg").write_text(plot.render(points=calibration_points(texts.truth, texts.scores)))
    record = {f"pairs {method}": round(run.macro or 0, 4) for method, run in pairs.items()} | {
        "texts auto": round(texts.measure()["mean"], 4)
    }
    RECORD.write_text(json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
