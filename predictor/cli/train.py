"""`predictor train`."""

import shlex
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from predictor.cli.console import say
from predictor.cores import allowed_cores
from predictor.errors import PredictorError
from predictor.manifest import SHIPPED_MODEL
from predictor.training.recipe import load_recipe


def _command(arguments: Namespace) -> str:
    from predictor.training.pipeline import shareable

    words = [
        "predictor",
        "train",
        *map(shareable, arguments.data),
        "--out",
        arguments.out.resolve().name,
    ]
    words += ["--minutes", f"{arguments.minutes:g}", "--seed", str(arguments.seed)]
    named = {
        "--recipe": arguments.recipe,
        "--checkpoint": arguments.checkpoint,
        "--from": arguments.start,
        "--vocabulary-from": arguments.vocabulary_from,
    }
    for option, value in named.items():
        if value and value != "default":
            words += [option, shareable(value)]
    return shlex.join(words)


def run(arguments: Namespace) -> int:
    recipe = load_recipe(arguments.recipe)
    if arguments.checkpoint:
        recipe = replace(recipe, t5=replace(recipe.t5, checkpoint=arguments.checkpoint))
    try:
        from predictor.training.pipeline import Job, Training
    except ModuleNotFoundError as error:
        raise PredictorError(f"training needs {error.name}: run pip install '.[train]' in the checkout") from error
    job = Job(
        arguments.data,
        arguments.out,
        recipe,
        arguments.minutes,
        arguments.seed,
        threads=arguments.threads or allowed_cores(),
        device=arguments.device,
        start=SHIPPED_MODEL if arguments.start == "shipped" else arguments.start and Path(arguments.start),
        vocabulary_from=arguments.vocabulary_from,
        command=_command(arguments),
    )
    Training(job, say).run()
    return 0
