"""TF-IDF of token n-grams. An n-gram is known by a 32-bit hash of its token ids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def ngram_counts(tokens: Sequence[int] | np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted keys of the n-grams in `tokens`, and how often each occurs."""
    ids = np.array(tokens, np.uint64) + np.uint64(1)
    hashes = [ids * _MULTIPLIER]
    for size in range(1, longest):
        shorter = hashes[-1][:-1]
        hashes.append(((shorter ^ (shorter >> np.uint64(29))) + ids[size:]) * _MULTIPLIER)
    return np.unique((np.concatenate(hashes[shortest - 1 :]) >> np.uint64(32)).astype(np.uint32), return_counts=True)


@dataclass(frozen=True)
class Features:
    keys: np.ndarray  # Sorted; a key's place is its column.
    idf: np.ndarray
    shortest: int
    longest: int

    def of(self, tokens: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns and values of one row: sublinear counts times IDF, of unit length."""
        keys, counts = ngram_counts(tokens, self.shortest, self.longest)
        places = self.keys[:-1].searchsorted(keys)
        known = self.keys[places] == keys
        columns = places[known]
        values = (1 + np.log(counts[known], dtype=np.float32)) * self.idf[columns]
        return columns, values / max(np.sqrt(np.square(values).sum()), np.float32(1e-9))
