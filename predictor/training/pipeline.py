"""From data files to a complete model folder."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

from predictor import manifest
from predictor.ensemble.scorer import EnsembleScorer
from predictor.errors import InputError
from predictor.files import replacing
from predictor.manifest import ENSEMBLE, T5, Manifest
from predictor.t5.config import Config
from predictor.t5.gpu import TorchRuntime
from predictor.t5.scorer import Device, T5Scorer, uses_gpu
from predictor.t5.vocabulary import Vocabulary
from predictor.training import t5_start
from predictor.training.calibrate import calibrate, validated_languages
from predictor.training.corpus import data_files, read_examples, read_unlabelled
from predictor.training.ensemble_training import train_ensemble
from predictor.training.held_out import score_held_out
from predictor.training.recipe import Recipe
from predictor.training.splits import Split, split
from predictor.training.t5_batches import WindowSource
from predictor.training.t5_export import export, quantisation_cost, save_t5
from predictor.training.t5_training import T5Trainer

WORK_FOLDER = "training"
_T5_SHARE_OF_TIME = 0.85
_FULL_EFFORT_MINUTES = 60  # With less, the ensemble and the calibration use fewer texts.
_CHECKPOINTS, _LONGEST_CHECKPOINT_GAP = 20, 120
_CALIBRATION_TEXTS = 8000
_EXPORT_TOKENS, _COST_TOKENS = 4000, 30_000


@dataclass(frozen=True)
class Job:
    data: list[Path]
    out: Path
    recipe: Recipe
    minutes: float
    seed: int
    threads: int
    device: Device = "auto"
    start: Path | None = None
    vocabulary_from: Path | None = None
    command: str = ""


def shareable(name: str | Path) -> str:
    """For the manifest: a local path is cut to its last part, since model folders get passed on."""
    return Path(name).resolve().name if Path(name).exists() else str(name)


def _fingerprint(*settings: object) -> str:
    """Names a checkpoint, so that only the run which made it goes on from it."""
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:12]


class Training:
    """Works in `out/training`, and touches the model in `out` only when the new one is whole."""

    def __init__(self, job: Job, say: Callable[[str], None]) -> None:
        self._job, self._say = job, say
        self._effort = min(1.0, job.minutes / _FULL_EFFORT_MINUTES)
        self._files = data_files(job.data)
        self._data = [(file.name, file.stat().st_size) for file in self._files]
        self._work = job.out / WORK_FOLDER
        self._staged = self._work / "staged"
        taken = [name for name in (T5, ENSEMBLE) if (job.out / name).exists()]
        if taken and not (self._work.exists() or (job.out / manifest.FILE).exists()):
            raise InputError(f"{job.out} is no model folder, and training would replace its '{taken[0]}'")

    def run(self) -> None:
        job = self._job
        torch.set_num_threads(1)  # The learner brings its own threads.
        device = torch.device("cuda" if uses_gpu(job.device) else "cpu")
        parts = self.read()
        self._work.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(self._staged, ignore_errors=True)
        report = {
            "command": job.command,
            "started_from": Manifest.load(job.start).training if job.start else shareable(job.recipe.t5.checkpoint),
            "texts": {name: len(getattr(parts, name)) for name in ("train", "validation", "calibration")},
            "t5": self._train_t5(parts, device),
            "ensemble": self._stage_ensemble(parts),
        }
        scorers = T5Scorer(self._staged / T5), EnsembleScorer(self._staged / ENSEMBLE)
        scored = score_held_out(
            parts.calibration, *scorers, max(400, int(_CALIBRATION_TEXTS * self._effort)), job.seed, job.threads
        )
        languages = validated_languages(scored)
        calibration = calibrate([each for each in scored if each.language in languages], job.seed)
        self._publish(
            Manifest(manifest.checksums(self._staged), languages, parts.calibration_sources, calibration, report)
        )
        self._say(f"Wrote the model to {job.out}; it is validated on: {', '.join(languages)}")

    def read(self) -> Split:
        parts = split(
            read_examples(self._files, self._job.recipe.data, self._job.threads, self._say), self._job.recipe.data
        )
        self._say(f"Training on {len(parts.train):,} texts and calibrating on {len(parts.calibration):,}")
        return parts

    def ensemble(self, parts: Split) -> Path:
        """Train the ensemble, unless an earlier run of this job did."""
        job = self._job
        settings = self._data, job.recipe.data, job.recipe.ensemble, job.seed, self._effort, job.vocabulary_from
        folder = self._work / f"ensemble-{_fingerprint(*settings)}"
        if not (folder / "report.json").exists():
            texts = read_unlabelled(job.vocabulary_from) if job.vocabulary_from else []
            report = train_ensemble(
                parts, job.recipe, folder / ENSEMBLE, self._effort, job.seed, job.threads, self._say, texts
            )
            with replacing(folder / "report.json") as draft:
                draft.write_text(json.dumps(report))
        return folder

    def _stage_ensemble(self, parts: Split) -> Any:
        folder = self.ensemble(parts)
        shutil.copytree(folder / ENSEMBLE, self._staged / ENSEMBLE)
        return json.loads((folder / "report.json").read_text())

    def _start(self) -> tuple[Config, dict[str, Tensor], Vocabulary]:
        job = self._job
        folder = job.start / T5 if job.start else t5_start.find_checkpoint(job.recipe.t5.checkpoint)
        config, weights = (
            t5_start.from_model(job.start) if job.start else t5_start.pretrained(folder, job.recipe.t5, job.seed)
        )
        return config, weights, Vocabulary(folder, config.instruction)

    def _train_t5(self, parts: Split, device: torch.device) -> dict[str, Any]:
        job = self._job
        config, weights, vocabulary = self._start()
        origin = Manifest.load(job.start).checksums if job.start else None
        checkpoint = (
            self._work / f"t5-{_fingerprint(self._data, job.recipe.data, job.recipe.t5, job.seed, origin)}.safetensors"
        )
        source = WindowSource(parts.train, vocabulary, job.recipe, job.seed)
        seconds = job.minutes * 60 * _T5_SHARE_OF_TIME
        gap = min(_LONGEST_CHECKPOINT_GAP, seconds / _CHECKPOINTS)
        weights, progress = T5Trainer(
            config, source, job.recipe.t5, checkpoint, gap, seconds, job.seed, device, job.threads, self._say
        ).run(weights)

        arrays = {name: weight.numpy() for name, weight in weights.items()}
        save_t5(self._work / "t5-fp32", config, arrays, vocabulary)
        length = min(config.window, 96)
        sample = source.draw(Random(job.seed), _EXPORT_TOKENS, length)
        save_t5(self._staged / T5, config, export(config, weights, [window.tokens for window in sample]), vocabulary)
        unseen = WindowSource(parts.validation, vocabulary, job.recipe, job.seed).draw(
            Random(job.seed), max(2000, int(_COST_TOKENS * self._effort)), length
        )
        cost = quantisation_cost(TorchRuntime(config, arrays, device.type), T5Scorer(self._staged / T5).runtime, unseen)
        self._say(
            f"Quantising took the AUC on {len(unseen)} validation windows "
            f"from {cost['auc_fp32']} to {cost['auc_int8']}, "
            f"and moved their log-odds by {cost['mean_log_odds_change']} on average"
        )
        return {name: round(value) for name, value in asdict(progress).items() if name != "done"} | {
            "quantisation": cost
        }

    def _publish(self, new: Manifest) -> None:
        for part in (T5, ENSEMBLE):
            shutil.rmtree(self._job.out / part, ignore_errors=True)
            (self._staged / part).rename(self._job.out / part)
        new.save(self._job.out)
        self._staged.rmdir()
