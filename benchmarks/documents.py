"""Measures `check`: its verdicts, and its passages in spliced and in wholly human documents."""

from collections import defaultdict
from random import Random

import numpy as np

from benchmarks.suite import Row, first_words, markdown_table
from predictor import Detector, Inspection
from predictor.parallel import batched, ordered_map

_SPLICED, _TEXTS_IN_A_LONG_DOCUMENT = 150, 10


def _spliced(by_set: dict[str, dict[int, list[str]]], random: Random) -> tuple[str, float]:
    """Two to five stretches of 100 to 300 words from one set, with both labels, and their machine share."""
    texts = random.choice([texts for name, texts in sorted(by_set.items()) if len(texts) == 2 and name != "short"])
    labels = [0, 1, *random.choices((0, 1), k=random.randint(0, 3))]
    random.shuffle(labels)
    stretches = [first_words(random.choice(texts[label]), random.randint(100, 300)) for label in labels]
    return "\n\n".join(stretches), float(np.average(labels, weights=[len(stretch.split()) for stretch in stretches]))


def document_figures(rows: list[Row]) -> str:
    detector, random = Detector(), Random(0)

    def inspect(texts: list[str]) -> list[Inspection]:
        return list(ordered_map(detector.inspect, texts, detector.threads))

    def share(flags: list[bool]) -> str:
        return f"{np.mean(flags):.1%} ({sum(flags):,} of {len(flags):,})"

    by_set: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        by_set[row["set"]][row["label"]].append(row["text"])
    human, machine = (inspect([row["text"] for row in rows if row["label"] == label]) for label in (0, 1))
    batches = (batch for texts in by_set.values() for batch in batched(texts.get(0, []), _TEXTS_IN_A_LONG_DOCUMENT))
    long = inspect(["\n\n".join(batch) for batch in batches])
    spliced = [_spliced(by_set, random) for _ in range(_SPLICED)]
    found = inspect([text for text, _ in spliced])
    error = np.mean(
        [abs((result.machine_share or 0) - truth) for result, (_, truth) in zip(found, spliced, strict=True)]
    )
    table = [
        ["Human texts called `machine`", share([each.verdict == "machine" for each in human]), "at most 0.5%"],
        ["Human texts left `undecided`", share([each.verdict == "undecided" for each in human]), ""],
        ["Machine texts called `machine`", share([each.verdict == "machine" for each in machine]), ""],
        ["Machine texts called `human`", share([each.verdict == "human" for each in machine]), ""],
        ["Human texts with no marked passage", share([not each.passages for each in human]), "98%"],
        [
            f"The same, joined into documents of {np.mean([each.words for each in long]):,.0f} words on average",
            share([not each.passages for each in long]),
            "98%",
        ],
        [f"Mean error of `machine_share` in {_SPLICED} spliced documents", f"{100 * error:.1f} points", "10 points"],
    ]
    return markdown_table(["`predictor check`", "Measured", "Goal"], table)
