"""Trains the ensemble's four members and weighs their vote."""

import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from safetensors.numpy import save_file
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB

from predictor.ensemble.scorer import CONFIG_FILE, MEMBERS, TOKENIZER_FILE, WEIGHTS_FILE, EnsembleScorer, Vote
from predictor.training import forests
from predictor.training.ensemble_features import encode, fit_features, matrix_of, train_tokenizer
from predictor.training.examples import Example
from predictor.training.fitting import fit_logistic
from predictor.training.recipe import EnsembleRecipe, Recipe
from predictor.training.sampling import CHARACTERS_PER_TOKEN, PairSampler, excerpt
from predictor.training.splits import Split

_WINDOWS_PER_TEXT = 2
_DISGUISE_SHARE = 0.03
_VOTE_WINDOWS = 6000
_LEAST_VOTE = 0.05  # On new sources, no member is surely useless.


def draw_windows(
    examples: Sequence[Example], recipe: Recipe, most: int, random: Random
) -> tuple[list[str], np.ndarray]:
    """Texts and their labels: balanced excerpts, or whole texts if the recipe does not balance."""
    if not recipe.data.balance:
        chosen = random.sample(examples, min(most, len(examples)))
        return [example.text for example in chosen], np.array([example.label for example in chosen])
    sampler = PairSampler(examples, recipe.data)
    texts = []
    for _ in range(min(most, _WINDOWS_PER_TEXT * len(examples)) // 2):
        characters = int(random.choice(recipe.ensemble.window_lengths) * CHARACTERS_PER_TOKEN)
        texts += [
            excerpt(example.text, characters, random, _DISGUISE_SHARE) for example in sampler.draw(random, characters)
        ]
    return texts, np.arange(len(texts)) % 2


def fit_members(
    matrix: csr_matrix, labels: np.ndarray, recipe: EnsembleRecipe, tree_rows: int, seed: int, threads: int
) -> tuple[list[Any], np.ndarray]:
    """The four fitted models, and the columns that the trees read."""
    bayes = MultinomialNB(**recipe.naive_bayes).fit(matrix, labels)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # The recipe sets the passes.
        sgd = SGDClassifier(**recipe.sgd, random_state=seed).fit(matrix, labels)
    # Trees cannot search a million columns. They get those that move the linear model most.
    influence = np.abs(sgd.coef_[0]) * bayes.feature_count_.sum(axis=0)
    columns = np.sort(np.argsort(-influence, kind="stable")[: recipe.tree_features])
    narrow = matrix[:tree_rows][:, columns]
    lightgbm = LGBMClassifier(
        **recipe.lightgbm, random_state=seed, n_jobs=threads, deterministic=True, force_col_wise=True, verbose=-1
    )
    catboost = CatBoostClassifier(
        **recipe.catboost, random_seed=seed, thread_count=threads, verbose=False, allow_writing_files=False
    )
    return [bayes, sgd, lightgbm.fit(narrow, labels[:tree_rows]), catboost.fit(narrow, labels[:tree_rows])], columns


def member_arrays(members: list[Any], tree_columns: np.ndarray) -> dict[str, np.ndarray]:
    bayes, sgd, lightgbm, catboost = members
    trees = {"lightgbm": forests.from_lightgbm(lightgbm), "catboost": forests.from_catboost(catboost)}
    return {
        "linear.slopes": np.column_stack([np.diff(bayes.feature_log_prob_, axis=0)[0], sgd.coef_[0]]).astype(
            np.float16
        ),
        "linear.intercepts": np.concatenate([np.diff(bayes.class_log_prior_), sgd.intercept_]),
        "tree_columns": tree_columns,
        **{f"{name}.{part}": array for name, forest in trees.items() for part, array in forest._asdict().items()},
    }


def _fit_vote(margins: np.ndarray, labels: np.ndarray) -> Vote:
    scales = np.array([fit_logistic(margins[:, [member]], labels)[0] for member in range(len(MEMBERS))])
    weights = fit_logistic(margins * scales, labels, least=_LEAST_VOTE)
    return Vote((weights / weights.sum()).tolist(), scales.tolist())


def train_ensemble(
    parts: Split,
    recipe: Recipe,
    folder: Path,
    effort: float,
    seed: int,
    threads: int,
    say: Callable[[str], None],
    vocabulary_texts: Sequence[str] = (),
) -> dict[str, Any]:
    """Write the ensemble to `folder`, and return a report. `effort` scales the rows, from 0 to 1."""
    settings, random = recipe.ensemble, Random(seed)
    texts, labels = draw_windows(parts.train, recipe, max(400, int(settings.most_windows * effort)), random)
    tokenizer = train_tokenizer(vocabulary_texts or texts, settings.vocabulary)
    rows = encode(tokenizer, texts)
    features = fit_features(encode(tokenizer, vocabulary_texts) or rows, settings)
    say(f"Ensemble: fitting four members on {len(rows):,} rows and {len(features.keys):,} features")
    tree_rows = max(400, int(settings.most_tree_windows * effort))
    members, tree_columns = fit_members(matrix_of(rows, features), labels, settings, tree_rows, seed, threads)

    def save_config(vote: Vote) -> None:
        config = {"ngrams": settings.ngrams, "window": max(settings.window_lengths), "vote": asdict(vote)}
        (folder / CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    save_file(
        {"keys": features.keys, "idf": features.idf, **member_arrays(members, tree_columns)}, folder / WEIGHTS_FILE
    )
    vote = Vote([settings.vote.get(member, 0.0) for member in MEMBERS])
    save_config(vote)

    scorer = EnsembleScorer(folder)
    held_out, held_out_labels = draw_windows(parts.calibration, recipe, _VOTE_WINDOWS, random)
    margins = np.array([np.zeros(len(MEMBERS)) if row is None else row for row in map(scorer.members, held_out)])
    if not settings.vote:
        vote = _fit_vote(margins, held_out_labels)
        save_config(vote)
    columns = zip([*MEMBERS, "vote"], [*margins.T, [vote.margin(row) for row in margins]], strict=True)
    auc = {name: round(float(roc_auc_score(held_out_labels, column)), 4) for name, column in columns}
    say("Ensemble: held-out AUC " + ", ".join(f"{name} {value}" for name, value in auc.items()))
    return {
        "rows": len(rows),
        "features": len(features.keys),
        "tree_rows": min(tree_rows, len(rows)),
        "tree_features": len(tree_columns),
        "held_out_auc": auc,
    }
