"""Splits texts by source and topic, never by row."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from predictor.errors import InputError
from predictor.training.examples import Example
from predictor.training.recipe import DataRecipe

_ENOUGH_TO_VALIDATE = 500
_LARGEST_SMALL_DATA_SHARE = 0.2


@dataclass(frozen=True)
class Split:
    train: list[Example]
    validation: list[Example]  # Other topics from the training sources.
    calibration: list[Example]  # Whole other sources, or else the validation texts.
    calibration_sources: list[str]


def _has_both_labels(examples: Sequence[Example]) -> bool:
    return len({example.label for example in examples}) == 2


def split(examples: Sequence[Example], recipe: DataRecipe) -> Split:
    """A topic's side follows from its name alone, so a later run never trains on a held-out topic."""
    examples = [e for e in examples if e.label or f"{e.source}/{e.genre}" not in recipe.doubtful_humans]
    held_out = [example for example in examples if example.source in recipe.calibration_sources]
    rest = [example for example in examples if example.source not in recipe.calibration_sources]
    if not (_has_both_labels(held_out) and _has_both_labels(rest)):
        held_out, rest = [], list(examples)
    share = max(recipe.validation_share, min(_LARGEST_SMALL_DATA_SHARE, _ENOUGH_TO_VALIDATE / max(len(rest), 1)))
    held_out_topics = {example.topic for example in held_out}
    ranked = [(zlib.crc32(e.topic.encode()) / 2**32, e) for e in rest if e.topic not in held_out_topics]
    # With few topics the share may catch none, so it grows until it holds both labels.
    share = max(share, *(min((rank for rank, e in ranked if e.label == label), default=0) for label in (0, 1)))
    train = [example for rank, example in ranked if rank > share]
    validation = [example for rank, example in ranked if rank <= share]
    if not (_has_both_labels(train) and _has_both_labels(validation)):
        machine = sum(example.label for example in examples)
        raise InputError(
            f"{len(examples) - machine} human and {machine} machine texts are too few, or on too few topics, "
            "to have both labels in training and in validation"
        )
    return Split(train, validation, held_out or validation, sorted({example.source for example in held_out}))
