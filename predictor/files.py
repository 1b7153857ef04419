"""Writes files so that a kill never leaves half of one."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from predictor.errors import PredictorError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` in one step once it is whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def prepare_outputs(outputs: Sequence[Path], inputs: Iterable[Path]) -> None:
    """Fail now, not after the work, if an output cannot be written or would replace an input."""
    existing = [output for output in outputs if output.exists()]
    for path in inputs:
        if any(path.exists() and path.samefile(output) for output in existing):
            raise PredictorError(f"{path} is an input, and will not be overwritten: choose another output")
    if len({output.resolve() for output in outputs}) < len(outputs):
        raise PredictorError(f"two outputs would both be written to {outputs[-1]}")
    for output in outputs:
        if output in existing and not output.is_file():
            raise PredictorError(f"cannot write {output}: it is a folder or a device")
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryFile(dir=output.parent, buffering=0) as probe:
                probe.write(b"\n")
        except OSError as error:
            cause = "it is a file, not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise PredictorError(f"cannot write to {output.parent}: {cause}") from error
