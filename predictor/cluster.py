"""Scores a folder of shards on a Ray cluster, with Ray Data."""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from predictor.detector import Detector
from predictor.errors import PredictorError
from predictor.pan.cases import Case, read_cases
from predictor.results import Comparison, Score

_BATCH = 64
_BLOCK_BYTES = 2**20  # About five seconds of work, so that one large shard spreads over the workers.


def _read_shard(shard: dict[str, Any], start: tuple[int, int]) -> Iterator[dict[str, str]]:
    """Rows travel as JSON, because Arrow rejects lone surrogates. The driver reports bad lines."""
    for case in read_cases([Path(shard["path"])], lambda finding, fault: None):
        place = (int(shard["index"]), case.place[1])
        if place >= start:
            yield {"case": json.dumps([place, case.texts])}


class _Worker:
    def __init__(self, options: dict[str, Any]) -> None:
        logging.getLogger("predictor").addHandler(logging.StreamHandler())  # Ray passes it on to the driver.
        self._detector = Detector(**options)

    def __call__(self, batch: dict[str, np.ndarray]) -> dict[str, list[str]]:
        places, cases = zip(*map(json.loads, batch["case"]), strict=True)
        return {
            "result": [
                json.dumps([place, asdict(score)])
                for place, score in zip(places, self._detector.stream(cases), strict=True)
            ]
        }


def score_on_ray(
    address: str, shards: Sequence[Path], cases: Iterator[Case], options: dict[str, Any]
) -> Iterator[tuple[Case, Score]]:
    """Score `cases`, which are the last ones of `shards`. Workers read the shards at the same paths."""
    if (first := next(cases, None)) is None:
        return
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise PredictorError("--ray needs the ray extra: run pip install '.[ray]' in the checkout") from error
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise PredictorError(f"cannot reach the Ray cluster at {address}: {error}") from error

    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.target_max_block_size = _BLOCK_BYTES
    context.enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    on_gpu = options["device"] == "cuda"
    threads = options["threads"] or 1
    workers = max(1, int(ray.cluster_resources().get("GPU" if on_gpu else "CPU", 1)) // (1 if on_gpu else threads))
    items = [
        {"index": index, "path": str(path.resolve())} for index, path in enumerate(shards) if index >= first.place[0]
    ]
    results = (
        ray.data.from_items(items, override_num_blocks=len(items))
        # Reading is light. With a share of a CPU it would keep a whole worker from starting.
        .flat_map(
            _read_shard, fn_kwargs={"start": first.place}, num_cpus=0, compute=ray.data.TaskPoolStrategy(size=workers)
        )
        .map_batches(
            _Worker,
            fn_constructor_args=[options | {"threads": threads, "device": "cuda" if on_gpu else "cpu"}],
            batch_size=_BATCH,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
            num_cpus=threads,
            num_gpus=int(on_gpu),
        )
    )
    rows = (json.loads(row["result"]) for row in results.iter_rows())
    try:
        for case in chain([first], cases):
            place, fields = next(rows, (None, {}))
            if place != list(case.place):
                raise PredictorError(
                    f"the workers see another {shards[case.place[0]]}: shards need a shared file system"
                )
            yield case, Comparison(**fields) if "probabilities" in fields else Score(**fields)
    except ray.exceptions.RayError as error:
        raise PredictorError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error
    finally:
        ray.shutdown()
