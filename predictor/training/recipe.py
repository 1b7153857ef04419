"""Training settings, read from TOML."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from predictor.errors import InputError

_BUILT_IN = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class DataRecipe:
    near_duplicate: float
    validation_share: float
    balance: bool
    languages: list[str]
    calibration_sources: list[str]
    shared_opening_sources: list[str]
    doubtful_humans: list[str]
    human_weights: dict[str, float]
    machine_weights: dict[str, float]
    attack_weights: dict[str, float]


@dataclass(frozen=True)
class T5Recipe:
    checkpoint: str
    instruction: str
    decoder_layers: int
    window: int
    window_lengths: list[int]
    disguise_share: float
    tokens_per_step: int
    learning_rate: float
    relative_rate: bool
    embedding_rate: float
    warmup_share: float
    mining_after: float
    epochs: float
    texts_per_step: int = 0


@dataclass(frozen=True)
class EnsembleRecipe:
    vocabulary: int
    ngrams: list[int]
    min_texts: int
    most_features: int
    tree_features: int
    window_lengths: list[int]
    most_windows: int
    most_tree_windows: int
    naive_bayes: dict[str, Any]
    sgd: dict[str, Any]
    lightgbm: dict[str, Any]
    catboost: dict[str, Any]
    vote: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Recipe:
    data: DataRecipe
    t5: T5Recipe
    ensemble: EnsembleRecipe


def load_recipe(name: str = "default") -> Recipe:
    """A built-in recipe or a TOML file. Each key that it sets replaces the default's."""
    built_in = _BUILT_IN / f"{name}.toml"
    path = built_in if built_in.is_file() else Path(name)
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in _BUILT_IN.glob("*.toml")))
        raise InputError(f"no recipe named {name}: give one of {known}, or a TOML file")
    try:
        tables = tomllib.loads((_BUILT_IN / "default.toml").read_text(encoding="utf-8"))
        for table, changes in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
            tables[table] |= changes
        return Recipe(DataRecipe(**tables["data"]), T5Recipe(**tables["t5"]), EnsembleRecipe(**tables["ensemble"]))
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path}: not a valid recipe: {error}") from error
