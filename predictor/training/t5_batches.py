"""The token windows of each T5 training step."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from random import Random
from typing import NamedTuple

from predictor.t5.vocabulary import Vocabulary
from predictor.training.examples import Example
from predictor.training.recipe import Recipe
from predictor.training.sampling import CHARACTERS_PER_TOKEN, PairSampler, excerpt

# Generous, so that an excerpt nearly always fills its window.
_EXCERPT_CHARACTERS_PER_TOKEN = 5.6


class Window(NamedTuple):
    tokens: list[int]
    label: int
    weight: float = 1.0


class WindowSource:
    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, recipe: Recipe, seed: int) -> None:
        self._vocabulary = vocabulary
        self._recipe = recipe.t5
        readable = [e for e in examples if vocabulary.can_read(e.text[:200], vocabulary.encode(e.text[:200]))]
        if len({example.label for example in readable}) < 2:
            readable = list(examples)
        self._pairs = PairSampler(readable, recipe.data)
        self._shuffled = Random(seed).sample(readable, len(readable))
        self.frame_length = len(vocabulary.frame([]))
        most_read = recipe.t5.window if recipe.t5.texts_per_step else inf
        self.epoch_tokens = sum(min(len(e.text) / CHARACTERS_PER_TOKEN, most_read) for e in readable)

    def draw(self, random: Random, tokens: int, length: int) -> list[Window]:
        """Windows of `length` tokens, as many human as machine, with about `tokens` in all."""
        windows = []
        characters = int(length * _EXCERPT_CHARACTERS_PER_TOKEN)
        for _ in range(max(1, round(tokens / length / 2))):
            pair = self._pairs.draw(random, int(length * CHARACTERS_PER_TOKEN))
            encoded = [
                self._vocabulary.encode(excerpt(e.text, characters, random, self._recipe.disguise_share)) for e in pair
            ]
            # Cut to the shorter twin, or running out of text would be a sign of one label.
            shared = min(length, *map(len, encoded))
            windows += [
                Window(self._vocabulary.frame(ids[:shared]), e.label) for e, ids in zip(pair, encoded, strict=True)
            ]
        return windows

    def openings(self, start: int, count: int) -> list[Window]:
        """The first window of each text in turn, with no balancing."""
        examples = (self._shuffled[index % len(self._shuffled)] for index in range(start, start + count))
        return [
            Window(self._vocabulary.frame(self._vocabulary.encode(e.text)[: self._recipe.window]), e.label)
            for e in examples
        ]


def in_batches(windows: Sequence[Window], most_tokens: int) -> list[list[Window]]:
    """Batches of like length and like size, which need little padding."""
    ordered = sorted(windows, key=lambda window: -len(window.tokens))
    total = sum(len(window.tokens) for window in ordered)
    count = max(1, round(total / most_tokens))
    batches = defaultdict(list)
    done = 0
    for window in ordered:
        batches[done * count // total].append(window)
        done += len(window.tokens)
    return list(batches.values())
