"""Rates of single parts, ours and their rivals', within one process."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from predictor.cores import allowed_cores
from predictor.ensemble.scorer import EnsembleScorer
from predictor.manifest import SHIPPED_MODEL
from predictor.parallel import ordered_map
from predictor.t5.config import Config
from predictor.t5.onnx_graph import Graph
from predictor.t5.scorer import T5Scorer

CORES = allowed_cores()


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def windows_of(texts: list[str]) -> list[list[int]]:
    scorer = T5Scorer(SHIPPED_MODEL / "t5")
    return [window for text in texts for window in scorer.windows(text)]


def our_tokens_per_second(texts: list[str]) -> float:
    windows = windows_of(texts)
    # A new runtime for each run, because it remembers windows.
    runs = [
        partial(T5Scorer(SHIPPED_MODEL / "t5").runtime.log_odds, windows, partial(ordered_map, threads=CORES))
        for _ in range(3)
    ]
    return sum(map(len, windows)) / min(seconds(run, 1) for run in runs)


def ctranslate2_tokens_per_second(texts: list[str]) -> float:
    """The shipped weights and the same windows, at the best of several batch sizes."""
    import ctranslate2
    from transformers import AutoTokenizer

    from benchmarks.stock import CHECKPOINT
    from predictor.training.reference import Reference

    tokenizer = AutoTokenizer.from_pretrained(CHECKPOINT)
    windows = [tokenizer.convert_ids_to_tokens(window) for window in windows_of(texts)]
    with tempfile.TemporaryDirectory() as folder:
        Reference(SHIPPED_MODEL).model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        converted = ctranslate2.converters.TransformersConverter(folder).convert(
            f"{folder}/converted", quantization="int8"
        )
        translator = ctranslate2.Translator(converted, compute_type="int8", inter_threads=CORES, intra_threads=1)
    one_step = partial(translator.translate_batch, windows, beam_size=1, max_decoding_length=1)
    return sum(map(len, windows)) / min(seconds(partial(one_step, max_batch_size=size), 1) for size in (2, 4, 8, 16))


def limit_tokens_per_second() -> float:
    """The rate if the encoder were nothing but int8 matrix products at this CPU's best speed."""
    config, graph = Config.load(SHIPPED_MODEL / "t5"), Graph()
    weights, inputs = np.ones((config.d_model, config.d_ff), np.int8), np.ones((256, config.d_model), np.uint8)
    session = graph.session(graph.op("MatMulInteger", graph.input("x", "uint8"), weights))
    products = CORES * len(inputs) * weights.size / seconds(lambda: session.run(None, {"x": inputs}), 200)
    return products / (config.num_layers * config.d_model * (4 * config.num_heads * config.d_kv + 2 * config.d_ff))


def ensemble_texts_per_second(texts: list[str], others: list[str]) -> tuple[float, float]:
    """Ours with four members; the paper's pipeline, fitted on `others`, with only its two linear ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.naive_bayes import MultinomialNB

    from predictor.training.ensemble_features import train_tokenizer

    tokenizer = train_tokenizer(others, 30522)
    vectorizer = TfidfVectorizer(
        ngram_range=(3, 5),
        min_df=2,
        sublinear_tf=True,
        lowercase=False,
        token_pattern=None,
        tokenizer=lambda text: tokenizer.encode(text).tokens,
    )
    matrix, labels = vectorizer.fit_transform(others), np.arange(len(others)) % 2
    members = [
        member.fit(matrix, labels) for member in (MultinomialNB(alpha=0.02), SGDClassifier(loss="modified_huber"))
    ]

    def paper() -> object:
        features = vectorizer.transform(texts)
        return [member.predict_proba(features) for member in members]

    ours = EnsembleScorer(SHIPPED_MODEL / "ensemble")
    return len(texts) / seconds(lambda: list(map(ours.margin, texts)), 1), len(texts) / seconds(paper, 1)


def training_tokens_per_second(texts: list[str]) -> tuple[float, float]:
    """Optimiser steps on 32 windows: ours, without mining, and T5-small in stock transformers."""
    import torch
    from transformers import T5ForConditionalGeneration

    from benchmarks.stock import CHECKPOINT
    from predictor.training.recipe import load_recipe
    from predictor.training.t5_batches import Window
    from predictor.training.t5_learner import Learner
    from predictor.training.t5_start import from_model

    rows = [window[:110] for window in windows_of(texts) if len(window) >= 110][:32]
    torch.set_num_threads(CORES)
    model: Any = T5ForConditionalGeneration.from_pretrained(CHECKPOINT).train()
    optimiser = torch.optim.AdamW(model.parameters())

    def stock() -> None:
        model(input_ids=torch.tensor(rows), labels=torch.ones(len(rows), 2, dtype=torch.long)).loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    stock_seconds = seconds(stock)
    torch.set_num_threads(1)
    learner = Learner(*from_model(SHIPPED_MODEL), load_recipe().t5, torch.device("cpu"), CORES)
    our_seconds = seconds(lambda: learner.step([Window(row, index % 2) for index, row in enumerate(rows)], 1, 0.01))
    return 110 * len(rows) / our_seconds, 110 * len(rows) / stock_seconds
