"""Cuts a text's tokens into windows."""

from itertools import pairwise
from math import ceil


def windows_of(tokens: list[int], size: int, most: int | None = None) -> list[list[int]]:
    """Windows of equal length, at most `size`. Of more than `most`, an even spread is kept."""
    count = max(1, ceil(len(tokens) / size))
    spans = list(pairwise(len(tokens) * index // count for index in range(count + 1)))
    if most is not None and count > most:
        spans = [spans[index * count // most] for index in range(most)]
    return [tokens[start:end] for start, end in spans]
