"""A model folder's manifest: format version, checksums, calibration and origin."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from predictor.calibration import Calibration
from predictor.errors import ModelError
from predictor.files import replacing

FILE = "manifest.json"
FORMAT_VERSION = 1
T5, ENSEMBLE = "t5", "ensemble"

_PACKAGE = Path(__file__).parent
# A wheel holds the weights inside the package; a checkout, beside it.
SHIPPED_MODEL = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    return {
        f"{part}/{file.name}": checksum(file) for part in (T5, ENSEMBLE) for file in sorted((folder / part).iterdir())
    }


@dataclass(frozen=True)
class Manifest:
    checksums: dict[str, str]
    languages: list[str]
    calibration_sources: list[str]
    calibration: Calibration
    training: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / FILE
        try:
            stored = json.loads(path.read_bytes())
            version = stored.pop("format_version")
            if version != FORMAT_VERSION:
                raise ModelError(
                    f"{folder} has format version {version}, and this release reads {FORMAT_VERSION}: upgrade predictor"
                )
            return cls(**stored | {"calibration": Calibration.from_json(stored["calibration"])})
        except OSError as error:
            raise ModelError(f"{folder} is no model folder: cannot read {FILE} ({error.strerror})") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is damaged ({type(error).__name__}: {error})") from error

    def save(self, folder: Path) -> None:
        with replacing(folder / FILE) as draft:
            draft.write_text(
                json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n", encoding="utf-8"
            )

    def verified(self, folder: Path, part: str) -> Path:
        """The folder of one scorer, once its files have matched their checksums."""
        for name, expected in self.checksums.items():
            if not name.startswith(f"{part}/"):
                continue
            try:
                if checksum(folder / name) != expected:
                    raise ModelError(f"{folder / name} is damaged: its checksum is not the manifest's")
            except OSError as error:
                raise ModelError(f"cannot read {folder / name}: {error.strerror}") from error
        return folder / part
