"""Times every command and the Python API beside their rivals, and writes the table in docs/speed.md."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

from benchmarks import parts
from benchmarks.parts import seconds
from benchmarks.suite import fill, first_words, labelled, markdown_table
from predictor import Detector
from predictor.text import normalise

ROOT = Path(__file__).parent.parent
PREDICTOR = [sys.executable, "-m", "predictor"]
# From a small parent, because a child's peak memory starts at that of its parent.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
T5_RATE = "import json, sys; from benchmarks import parts; print(parts.our_tokens_per_second(json.load(sys.stdin)))"
Pairs = Sequence[Sequence[str]]


def run(*command: object, repeats: int = 3) -> tuple[float, float]:
    """A whole process's best time, and its peak memory in MB."""
    words = list(map(str, command))
    outputs = []
    timed = seconds(
        lambda: outputs.append(
            subprocess.run([sys.executable, "-S", "-c", PEAK_MEMORY, *words], capture_output=True, check=True).stdout
        ),
        repeats,
    )
    return timed, int(outputs[-1].split()[-1]) * 1024 / 1e6


def versus(what: str, ours: float, theirs: float, unit: str, goal: str) -> list[str]:
    ratio, digits = (theirs / ours, 2) if unit == "s" else (ours / theirs, 0)
    return [what, f"{ours:,.{digits}f} {unit}", f"{theirs:,.{digits}f} {unit}", f"{ratio:.2f}×", goal]


def alone(what: str, figure: str) -> list[str]:
    return [what, figure, "", "", ""]


class Benchmark:
    def __init__(self, suite: Path, scratch: Path) -> None:
        self._suite, self._scratch = suite, scratch
        rows = labelled(suite / "pairs")
        Random(0).shuffle(rows)
        self._sets = {
            name: [[row["text1"], row["text2"]] for row in rows if row["set"] == name]
            for name in {row["set"] for row in rows}
        }
        plain = [[row["text1"], row["text2"]] for row in rows if not row["set"].startswith(("homoglyph", "german"))]
        self._pairs = [[first_words(text, 300) for text in pair] for pair in plain if len(pair[0].split()) >= 270][:300]
        self._texts = [text for pair in self._pairs for text in pair]
        singles = labelled(suite / "texts")
        self._others = [row["text"] for row in singles]
        by_label = [" ".join(row["text"] for row in singles if row["label"] == label).split() for label in (0, 1)]
        self._long = [
            [" ".join(words[start : start + 10_000]) for words in by_label] for start in range(0, 100_000, 10_000)
        ]

    def rows(self) -> Iterator[list[str]]:
        yield from self._predict_rows()
        yield from self._part_rows()
        yield from self._interface_rows()

    def _file(self, pairs: Pairs) -> Path:
        path = self._scratch / "dataset.jsonl"
        path.write_text(
            "".join(
                json.dumps({"id": number, "text1": one, "text2": two}) + "\n" for number, (one, two) in enumerate(pairs)
            )
        )
        return path

    def _predict(self, pairs: Pairs, *options: str, repeats: int = 3) -> tuple[float, float]:
        return run(*PREDICTOR, "predict", self._file(pairs), self._scratch / "out", *options, repeats=repeats)

    def _predict_rows(self) -> Iterator[list[str]]:
        pairs, stock = self._pairs, [sys.executable, ROOT / "benchmarks/stock.py"]
        size = f"{len(pairs)} pairs of 300 words"
        yield versus(
            "`predict`, one pair, against stock",
            self._predict(pairs[:1])[0],
            run(*stock, self._file(pairs[:1]), repeats=2)[0],
            "s",
            "5×, about 1 s",
        )
        time, memory = self._predict(pairs)
        yield versus(
            f"`predict`, {size}, against stock", time, run(*stock, self._file(pairs), repeats=1)[0], "s", "15×"
        )
        one_core_time, one_core_memory = self._predict(pairs, "--threads", "1", repeats=2)
        yield versus(f"The same on {parts.CORES} cores, against one", time, one_core_time, "s", "1.8×")
        yield alone("Its peak memory on one core", f"{one_core_memory:.0f} MB")
        # Rotated, so that no window recurs.
        more = [
            [" ".join((text.split() * 2)[shift:][: len(text.split())]) for text in pair]
            for shift in range(0, 70, 7)
            for pair in pairs
        ]
        more_time, more_memory = self._predict(more, repeats=1)
        yield [
            "Ten times the cases: time",
            f"{more_time:.1f} s",
            f"{time:.1f} s",
            f"{more_time / time:.2f}×",
            "at most 10.5×",
        ]
        yield [
            "Ten times the cases: peak memory",
            f"{more_memory:.0f} MB",
            f"{memory:.0f} MB",
            f"{more_memory / memory:.2f}×",
            "at most 1.1×",
        ]
        for method in ("auto", "t5", "ensemble"):
            taken = time if method == "auto" else self._predict(pairs, "--method", method, repeats=2)[0]
            yield alone(f"`predict --method {method}`, {size}", f"{len(pairs) / taken:.0f} pairs/s")
        kinds = {
            "35 words": self._sets["short"],
            "10,000 words": self._long,
            "homoglyph text": self._sets["homoglyph-both"],
            "German": self._sets["german"],
        }
        for kind, cases in kinds.items():
            yield alone(
                f"`predict`, {len(cases)} pairs of {kind}",
                f"{len(cases) / self._predict(cases, repeats=2)[0]:.0f} pairs/s",
            )

    def _part_rows(self) -> Iterator[list[str]]:
        texts = list(map(normalise, self._texts))
        ours = parts.our_tokens_per_second(texts[:120])
        yield versus(
            "T5 alone, against CTranslate2 int8",
            ours,
            parts.ctranslate2_tokens_per_second(texts[:120]),
            "tokens/s",
            "2×",
        )
        yield versus("T5 alone, against the hardware's limit", ours, parts.limit_tokens_per_second(), "tokens/s", "")
        shim = self._scratch / "only_avx2.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", shim, ROOT / "benchmarks/only_avx2.c"], check=True)
        masked = subprocess.run(
            [sys.executable, "-c", T5_RATE],
            input=json.dumps(texts[:40]),
            env=os.environ | {"LD_PRELOAD": str(shim)},
            stdout=subprocess.PIPE,
            text=True,
        )
        yield alone(
            "T5 alone with only AVX2",
            "not measurable here" if masked.returncode else f"{float(masked.stdout):,.0f} tokens/s",
        )
        yield versus(
            "Ensemble on one core, against `TfidfVectorizer`",
            *parts.ensemble_texts_per_second(texts, self._others),
            "texts/s",
            "5×",
        )
        yield versus(
            "`train`, T5's steps, against stock", *parts.training_tokens_per_second(texts[:60]), "tokens/s", "4×"
        )

    def _interface_rows(self) -> Iterator[list[str]]:
        for name, texts in {
            "200 documents of 300 words": self._texts[:200],
            "one document of 10,000 words": self._long[0][1:],
        }.items():
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            for number, text in enumerate(texts):
                (folder / f"{number}.txt").write_text(text, encoding="utf-8")
            yield alone(
                f"`check --html`, {name}",
                f"{run(*PREDICTOR, 'check', folder, '--html', self._scratch / 'page.html', repeats=2)[0]:.1f} s",
            )
        answers, truth = self._suite / "peers/pan-tfidf-pairs.jsonl", self._suite / "pairs/truth.jsonl"
        taken, _ = run(*PREDICTOR, "evaluate", answers, truth, self._scratch, "--html", self._scratch / "page.html")
        yield alone(f"`evaluate --html`, {sum(map(len, self._sets.values())):,} pairs", f"{taken:.2f} s")
        yield alone("`Detector()`", f"{1000 * seconds(Detector):.0f} ms")
        for words in (35, 300):
            texts = [first_words(text, words) for text in self._texts[:100]]
            taken = seconds(partial(list, map(Detector().score, texts)), 1)
            yield alone(f"`score`, {words} words", f"{1000 * taken / len(texts):.0f} ms")
        taken = seconds(partial(list, map(Detector().compare, *zip(*self._pairs[:50], strict=True))), 1)
        yield alone("`compare`, 300 words each", f"{1000 * taken / 50:.0f} ms")
        yield alone(
            "`score_many`, 300 words each",
            f"{len(self._texts) / seconds(partial(Detector().score_many, self._texts), 1):.0f} texts/s",
        )


def main(suite: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for row in Benchmark(suite, Path(scratch)).rows():
            print(*row, sep=" | ", flush=True)
            rows.append(row)
    fill(ROOT / "docs/speed.md", "speed", markdown_table(["What", "Ours", "Against", "Ratio", "Goal"], rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
