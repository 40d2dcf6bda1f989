"""How this installation is set up, read from DEEPCONVART_* environment variables."""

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
        description="Where your styles are kept, and the local service's database and files.",
    )
    engine: Literal["auto", "int8", "float32", "torch"] = Field(
        default="auto",
        description="What runs the networks: OpenVINO in `int8` or `float32`, or `torch`, on CUDA where present.",
    )
    backbones_dir: Path | None = Field(
        default=None,
        description="A folder that holds pretrained backbones as `NAME/model.safetensors`, in place of the hub.",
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
