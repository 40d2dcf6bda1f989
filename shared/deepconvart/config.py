"""How this installation is set up, read from DEEPCONVART_* environment variables."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from deepconvart.errors import SettingError


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DEEPCONVART_", env_ignore_empty=True)

    data_dir: Path = Field(
        default_factory=lambda: user_data_path("deepconvart", appauthor=False),
        description="For your styles and the local service's data; by default the system's folder for user data.",
    )
    engine: Literal["auto", "int8", "float32", "torch"] = Field(
        default="auto",
        description="`int8` or `float32` on OpenVINO, or `torch`. "
        "`auto` takes `torch` if it is installed and has CUDA, else `int8` on x86-64 and `float32` elsewhere.",
    )
    backbones_dir: Path | None = Field(
        default=None,
        description="Used in place of the hub: a folder with files such as `timm/vgg16.tv_in1k/model.safetensors`.",
    )
    weights_dir: Path | None = Field(
        default=None, description="A folder that `deepconvart train` wrote. Its networks replace the shipped ones."
    )
    depth_model: str | None = Field(
        default=None,
        description="For `ustyle`: a Depth Anything V2 model's folder or hub name, "
        "such as `depth-anything/Depth-Anything-V2-Small-hf`. By default, depth is guessed from colour and height.",
    )

    @classmethod
    def read(cls, **overrides: Any) -> Self:
        try:
            return cls(**overrides)
        except ValidationError as error:  # values are left out: they may be secrets
            faults = (f"DEEPCONVART_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            raise SettingError("; ".join(faults)) from None
        except SettingsError as error:
            raise SettingError(f"The environment is not valid JSON: {error}") from None


def current_config() -> Config:
    """Return the configuration. Parsing takes half a millisecond, so it is repeated only when a variable changes."""
    return _config_for(tuple((name, os.environ[name]) for name in os.environ if name.upper().startswith("DEEPCONVART")))


@lru_cache(maxsize=1)
def _config_for(_variables: object) -> Config:
    return Config.read()
