"""PAN's homoglyph attack. Training applies it to both labels, so that its traces are no evidence."""

import unicodedata
from random import Random

from predictor.lookalikes import lookalikes_of


def disguise(text: str, random: Random, rate: float = 0.15) -> str:
    swapped = (random.choice(lookalikes_of(c) or [c]) if random.random() < rate else c for c in text)
    return unicodedata.normalize("NFKC", "".join(swapped))
