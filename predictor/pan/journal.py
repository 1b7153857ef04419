"""Keeps a run's output safe from kills and full disks, and lets the run go on later."""

import json
import shutil
import sys
import time
from pathlib import Path
from types import TracebackType
from typing import IO, Self

from predictor.errors import PredictorError
from predictor.files import replacing
from predictor.pan.cases import ANSWERS_FILE

_SHORTEST_PAUSE = 0.25
_PAUSE_PER_COPY_TIME = 50  # So that copying a long result takes 2% of the time at most.


def _whole_lines(file: IO[bytes]) -> int:
    file.seek(0)
    return sum(line.endswith(b"\n") for line in file)


def _keep_lines(file: IO[bytes], count: int) -> None:
    file.seek(0)
    file.truncate(sum(len(file.readline()) for _ in range(count)))


class Journal:
    """Lines are appended to hidden files. The result only ever changes by renaming a whole copy.

    `run` names the input and the model. Only a journal of the same run is taken up again.
    """

    def __init__(self, folder: Path, details: Path | None, run: str) -> None:
        self._targets = [folder / ANSWERS_FILE, *([details] if details else [])]
        self._paths = [folder / name for name in (".predictor-answers", ".predictor-details")]
        self._state, self._run = folder / ".predictor-run", run
        self._next_copy = 0.0
        self.done = 0

    def __enter__(self) -> Self:
        self._files = [path.open("ab+") for path in self._paths]
        self._lock()
        state = json.loads(self._state.read_bytes()) if self._state.exists() else {}
        same_run = state.get("run") == self._run
        self.done = min(map(_whole_lines, self._files[: len(self._targets)])) if same_run else 0
        for file in self._files:
            _keep_lines(file, self.done)
        # An earlier result stays until this one is complete.
        has_result = self._targets[0].exists() and self._targets[0].stat().st_size > 0
        self._shows_progress = not has_result or (same_run and state["shows_progress"])
        with replacing(self._state) as draft:
            draft.write_text(json.dumps({"run": self._run, "shows_progress": self._shows_progress}))
        self._show_progress()
        return self

    def add(self, answer: str, details: str) -> None:
        for file, line in zip(self._files[: len(self._targets)], (answer, details), strict=False):
            file.write(line.encode())
        self.done += 1
        if time.monotonic() >= self._next_copy:
            self._show_progress()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._files[0], self._files[1]:
            if kind is None:
                for index in range(len(self._targets)):
                    self._publish(index)
                for path in (self._state, *self._paths):
                    path.unlink()
            elif not issubclass(kind, OSError):  # After a failed write, the last line may be torn.
                self._show_progress()

    def _lock(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._files[0], fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise PredictorError(f"another run is writing to {self._state.parent}") from None
            except OSError:
                pass  # Some network file systems have no locks, which is no reason to lose a run.

    def _show_progress(self) -> None:
        started = time.thread_time()
        for file in self._files:
            file.flush()
        if self._shows_progress:
            self._publish(0)
        self._next_copy = time.monotonic() + max(_SHORTEST_PAUSE, _PAUSE_PER_COPY_TIME * (time.thread_time() - started))

    def _publish(self, index: int) -> None:
        self._files[index].flush()
        with replacing(self._targets[index]) as draft:
            shutil.copyfile(self._paths[index], draft)
