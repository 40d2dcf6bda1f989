import os

import pytest
from hypothesis import settings

from tests import pictures

pytest_plugins = ["tests.servers", "tests.infra.fixtures"]

# No test may reach a real account, whatever this machine is logged in to.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_EC2_METADATA_DISABLED="true",
    CDK_DISABLE_CLI_TELEMETRY="true",
    HF_HUB_DISABLE_TELEMETRY="1",
)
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
