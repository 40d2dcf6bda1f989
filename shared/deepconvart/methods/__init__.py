"""The registry of methods. To add one, write its module and list it here."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from deepconvart.errors import SettingError
from deepconvart.methods import brushwork, deepconvart, gatys, quilt, stylebank, ustyle
from deepconvart.methods.base import Method
from deepconvart.settings import Settings

DEFAULT_METHOD = "deepconvart2"
METHODS: dict[str, Method[Any]] = {
    "deepconvart2": deepconvart.DEEPCONVART2,
    "deepconvart1": deepconvart.DEEPCONVART1,
    "brushwork": brushwork.BRUSHWORK,
    "stylebank": stylebank.STYLEBANK,
    "gatys": gatys.GATYS,
    "quilt": quilt.QUILT,
    "ustyle": ustyle.USTYLE,
}


def all_settings() -> dict[str, FieldInfo]:
    return {name: field for method in METHODS.values() for name, field in method.settings.model_fields.items()}


def configure(method: str, values: Mapping[str, Any]) -> tuple[Method[Any], Settings]:
    """Check settings against a method. One that it lacks is refused, unless it is left at its default."""
    if method not in METHODS:
        raise SettingError(f"There is no method '{method}': choose from {', '.join(METHODS)}")
    chosen, known = METHODS[method], all_settings()
    own = chosen.settings.model_fields
    for name, value in values.items():
        if name not in known:
            raise SettingError(f"There is no setting '{name}': {method} takes {', '.join(own)}")
        if name not in own and value != known[name].default and value not in (None, []):
            raise SettingError(f"{method} has no setting '{name}'")
    try:
        return chosen, chosen.settings(**{name: value for name, value in values.items() if name in own})
    except ValidationError as error:
        raise SettingError.explaining(error) from None
