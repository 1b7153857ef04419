import shutil

import pytest
from hypothesis import settings

from predictor import Detector
from predictor.manifest import SHIPPED_MODEL

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return Detector(device="cpu")


@pytest.fixture
def model_copy(tmp_path):
    return shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
