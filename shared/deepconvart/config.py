"""How this installation is set up, read from DEEPCONVART_* environment variables."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from deepconvart.errors import SettingError


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DEEPCONVART_", env_ignore_empty=True)

    data_dir: Path = Field(
        default_factory=lambda: user_data_path("deepconvart", appauthor=False),
        description="Where your own styles are kept.",
    )
    engine: Literal["auto", "int8", "float32", "torch"] = Field(
        default="auto",
        description="What runs the networks: OpenVINO in `int8` or `float32`, or `torch`, on CUDA where present.",
    )
    backbones_dir: Path | None = Field(
        default=None,
        description="A folder that holds pretrained backbones as `NAME/model.safetensors`, in place of the hub.",
    )


def read_config() -> Config:
    try:
        return Config()
    except ValidationError as error:
        raise SettingError.explaining(error, prefix="the environment's ") from error
