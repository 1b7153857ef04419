"""Learns the ensemble's tokenizer and n-gram vocabulary."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from predictor.ensemble.features import Features, ngram_counts
from predictor.ensemble.scorer import UNKNOWN
from predictor.errors import InputError
from predictor.training.recipe import EnsembleRecipe

_TOKENIZER_TEXTS = 40_000
_ALPHABET = 1500
_BATCH = 2000


def train_tokenizer(texts: Sequence[str], size: int) -> Tokenizer:
    """Cased BPE over characters, not bytes, so that a script it never saw shows as unknown."""
    tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=[UNKNOWN], limit_alphabet=_ALPHABET, show_progress=False
    )
    tokenizer.train_from_iterator(texts[:_TOKENIZER_TEXTS], trainer)
    return tokenizer


def encode(tokenizer: Tokenizer, texts: Sequence[str]) -> list[np.ndarray]:
    batches = (tokenizer.encode_batch_fast(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH))
    return [np.array(encoding.ids, np.int32) for batch in batches for encoding in batch]


def fit_features(rows: Sequence[np.ndarray], recipe: EnsembleRecipe) -> Features:
    """The commonest n-grams that occur in enough rows."""
    shortest, longest = recipe.ngrams
    keys, counts = np.unique(
        np.concatenate([ngram_counts(row, shortest, longest)[0] for row in rows]), return_counts=True
    )
    kept = np.flatnonzero(counts >= recipe.min_texts)
    if not len(kept):
        raise InputError(f"no n-gram occurs in {recipe.min_texts} texts: there is too little data")
    kept = np.sort(kept[np.argsort(-counts[kept], kind="stable")[: recipe.most_features]])
    idf = np.log((1 + len(rows)) / (1 + counts[kept])) + 1
    return Features(keys[kept], idf.astype(np.float16), shortest, longest)


def matrix_of(rows: Sequence[np.ndarray], features: Features) -> csr_matrix:
    columns, values = zip(*((places.astype(np.int32), row) for places, row in map(features.of, rows)), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return csr_matrix((np.concatenate(values), np.concatenate(columns), starts), shape=(len(rows), len(features.keys)))
