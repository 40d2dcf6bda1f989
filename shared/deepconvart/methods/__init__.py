"""The registry of methods. To add one, write its module and list it here."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from deepconvart.errors import SettingError, did_you_mean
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


def list_methods() -> dict[str, str]:
    """Return each method's name, with a sentence about it."""
    return {name: method.summary for name, method in METHODS.items()}


def flat_settings() -> dict[str, FieldInfo]:
    """Return every method's settings by name, for the command's options and the API's schema.

    Where methods define one name differently, it has no limits or default here. `configure` applies the method's own.
    """
    flat: dict[str, FieldInfo] = {}
    for method in METHODS.values():
        for name, field in method.settings.model_fields.items():
            if flat.setdefault(name, field).asdict() != field.asdict():
                flat[name] = FieldInfo(annotation=field.annotation, default=None, description="See each method.")
    return flat


def find_method(name: str) -> Method[Any]:
    if name not in METHODS:
        advice = did_you_mean(str(name), METHODS) or f"Choose from {', '.join(METHODS)}."
        raise SettingError(f"There is no method '{name}'. {advice}")
    return METHODS[name]


def check_setting_names(method: str, names: Iterable[str]) -> None:
    own = find_method(method).settings.model_fields
    for name in names:
        if name in own:
            continue
        if name in flat_settings():
            raise SettingError(f"{method} has no setting '{name}'")
        advice = did_you_mean(name, own) or f"{method} takes {', '.join(own)}."
        raise SettingError(f"There is no setting '{name}'. {advice}")


def configure(method: str, values: Mapping[str, Any]) -> tuple[Method[Any], Settings]:
    """Validate the settings that a caller gave against the chosen method. None stands for the default."""
    check_setting_names(method, [name for name, value in values.items() if value is not None])
    chosen, fields = METHODS[method], METHODS[method].settings.model_fields
    own = {name: fields[name].default if value is None else value for name, value in values.items() if name in fields}
    try:
        return chosen, chosen.settings(**own)
    except ValidationError as error:
        raise SettingError.from_validation(error) from None
