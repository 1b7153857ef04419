"""Scores a text with the four members and their vote."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from predictor.ensemble.features import Features
from predictor.ensemble.forest import Forest
from predictor.windows import windows_of

TOKENIZER_FILE, WEIGHTS_FILE, CONFIG_FILE = "tokenizer.json", "members.safetensors", "config.json"
MEMBERS = ("naive_bayes", "sgd", "lightgbm", "catboost")
UNKNOWN = "[UNK]"
_MOST_WINDOWS = 8
_MOST_CHARACTERS = 30_000
_REMEMBERED_WORDS = 32768
_WORD = re.compile(r"[^ ]{1,100}")  # Bounded, so that the remembered words are too.


@dataclass(frozen=True)
class Vote:
    weights: list[float]
    # Bring the members' margins to one scale. Without them, the vote is over probabilities.
    scales: list[float] | None = None

    def margin(self, members: np.ndarray) -> float:
        if self.scales:
            return float((members * self.scales * self.weights).sum())
        probabilities = (1 + np.tanh(members / 2)) / 2
        probabilities[1] = (1 + np.clip(members[1], -1, 1)) / 2  # As modified Huber defines it.
        mean = np.clip(np.average(probabilities, weights=self.weights), 1e-9, 1 - 1e-9)
        return float(np.log(mean / (1 - mean)))


class EnsembleScorer:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / CONFIG_FILE).read_text(encoding="utf-8"))
        arrays = load_file(folder / WEIGHTS_FILE)
        self.vote = Vote(**config["vote"])
        self._window: int = config["window"]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.encode_special_tokens = True
        # No token spans two words, and looking a word up is much faster than encoding it.
        self._word_tokens = lru_cache(_REMEMBERED_WORDS)(lambda word: tuple(self._tokenizer.encode(word).ids))
        self._features = Features(arrays["keys"], arrays["idf"], *config["ngrams"])
        self._slopes, self._intercepts = arrays["linear.slopes"], arrays["linear.intercepts"]
        self._forests = [Forest(*(arrays[f"{name}.{part}"] for part in Forest._fields)) for name in MEMBERS[2:]]
        # Columns that no tree reads all go to one spare slot.
        self._tree_width = len(arrays["tree_columns"])
        self._tree_slots = np.full(len(arrays["keys"]), self._tree_width, np.int32)
        self._tree_slots[arrays["tree_columns"]] = np.arange(self._tree_width)

    def margin(self, text: str) -> float | None:
        """The vote on a normalised text, above 0 for machine; None if its script is unknown."""
        members = self.members(text)
        return None if members is None else self.vote.margin(members)

    def members(self, text: str) -> np.ndarray | None:
        """Each member's margin, averaged over the text's windows."""
        tokens = list(chain.from_iterable(map(self._word_tokens, _WORD.findall(text, 0, _MOST_CHARACTERS))))
        if 2 * tokens.count(self._tokenizer.token_to_id(UNKNOWN)) >= len(tokens):
            return None
        margins: np.ndarray = np.mean(
            [self._window_margins(window) for window in windows_of(tokens, self._window, _MOST_WINDOWS)], axis=0
        )
        return margins

    def _window_margins(self, tokens: list[int]) -> list[float]:
        columns, values = self._features.of(tokens)
        row = np.zeros(self._tree_width + 1, np.float32)
        row[self._tree_slots[columns]] = values
        linear = np.einsum("f,fm->m", values, self._slopes[columns].astype(np.float32)) + self._intercepts
        return [*linear, *(forest.margin(row) for forest in self._forests)]
