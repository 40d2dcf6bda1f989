import os

import pytest
from hypothesis import settings

from tests import pictures

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
settings.register_profile("quick", deadline=None, derandomize=True, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("DEEPCONVART_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DEEPCONVART_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def photo():
    return pictures.photo()


@pytest.fixture
def painting():
    return pictures.painting()
