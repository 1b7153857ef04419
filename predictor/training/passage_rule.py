"""Fits how passages are marked, on documents spliced from held-out texts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, product
from random import Random
from statistics import fmean

import numpy as np

from predictor import passages
from predictor.calibration import Curve, PassageRule
from predictor.parallel import batched
from predictor.training.held_out import Scored

_HUMAN_DOCUMENTS_WITH_A_PASSAGE = 0.01
_TEXTS_IN_A_LONG_DOCUMENT = 8
_OFFSETS = np.arange(-1, 5.5, 0.5).tolist()
_COSTS = [0.0, 1.0, 2.0, 3.0, 4.0]
_SPLICED_DOCUMENTS = 2000


def _gate(documents: Sequence[Sequence[float]], offset: float) -> float:
    """A gate that nearly none of these human documents passes."""
    runs = [passages.strongest_run(log_odds, offset) for log_odds in documents]
    return max(0.0, float(np.quantile(runs, 1 - _HUMAN_DOCUMENTS_WITH_A_PASSAGE)))


def fit_passage_rule(scored: Sequence[Scored], curve: Curve, random: Random) -> PassageRule:
    """Of the rules that leave human documents unmarked, short and long, the one that best finds the machine share."""
    texts: tuple[list[list[float]], ...] = ([], [])
    humans_by_source = defaultdict(list)
    for each in scored:
        if each.whole:
            texts[each.example.label].append(passages.window_log_odds(each.reading, curve))
            if not each.example.label:
                humans_by_source[each.example.source].append(texts[0][-1])
    long = [
        list(chain(*batch))
        for group in humans_by_source.values()
        for batch in batched(group, _TEXTS_IN_A_LONG_DOCUMENT)
    ]

    spliced = []
    for _ in range(_SPLICED_DOCUMENTS):
        labels = random.choices((0, 1), k=random.randint(2, 5))
        stretches = [random.choice(texts[label])[: random.randint(1, 4)] for label in labels]
        spliced.append((list(chain(*stretches)), np.average(labels, weights=list(map(len, stretches)))))

    def share_error(offset: float, cost: float) -> float:
        return sum(abs(fmean(passages.mark(log_odds, offset, cost)) - share) for log_odds, share in spliced)

    def share_missed(offset: float, gate: float) -> float:
        return sum(share for log_odds, share in spliced if passages.strongest_run(log_odds, offset) <= gate)

    gates = [(offset, max(_gate(documents, offset) for documents in (texts[0], long))) for offset in _OFFSETS]
    return PassageRule(
        *min(gates, key=lambda gate: share_missed(*gate)),
        *min(product(_OFFSETS, _COSTS), key=lambda rule: share_error(*rule)),
    )
