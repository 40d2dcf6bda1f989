"""The styles that a caller can name: the presets, an account's learned styles, and in the studio its owner's."""

from deepconvart.errors import ServiceError, StyleError, did_you_mean
from deepconvart.service.context import Service
from deepconvart.styles import names
from deepconvart.styles.learned import SUFFIX
from deepconvart.styles.presets import presets

MAX_LEARNED = 200


def style_names(service: Service) -> list[str]:
    """Return the names of the styles that need no key."""
    return list(presets()) if service.config.public else names.list_styles()


def find(service: Service, account_id: str | None, name: str) -> tuple[str, bytes | None]:
    """Return a style's usual name, with its file if it is the account's. The caller's text is never used as a path."""
    name = names.normalise(name)
    if account_id and name in learned_names(service, account_id):  # first, so that a new preset cannot hide it
        return name, read_learned(service, account_id, name)
    if name not in style_names(service):
        advice = did_you_mean(name, style_names(service)) or "GET /v1/styles lists them."
        raise StyleError(f"There is no style named '{name}'. {advice}")
    return name, None


def learned_names(service: Service, account_id: str) -> list[str]:
    return sorted(key.split("/")[-2] for key in service.files.keys(f"styles/{account_id}") if key.endswith(SUFFIX))


def check_room(service: Service, account_id: str | None, name: str) -> None:
    if account_id and len({*learned_names(service, account_id), name}) > MAX_LEARNED:
        raise ServiceError("conflict", f"An account keeps at most {MAX_LEARNED} styles: delete one first.")


def save_learned(service: Service, account_id: str | None, name: str, file: bytes) -> None:
    """Store a learned style for an account or the studio's owner. A public visitor gets it only as the job's output."""
    if account_id:
        service.files.put(_key(account_id, name), file)
    elif not service.config.public:
        names.save_learned(name, file)


def read_learned(service: Service, account_id: str, name: str) -> bytes:
    try:
        return service.files.get(_key(account_id, name))
    except FileNotFoundError:
        raise ServiceError("not_found", "The account has no such style.") from None


def learned_url(service: Service, account_id: str, name: str, seconds: int) -> str:
    return service.files.download_url(_key(account_id, name), seconds)


def rename(service: Service, account_id: str | None, name: str, new_name: str) -> None:
    """Rename a style of an account or, without one, of the studio's owner."""
    new_name = names.check_new_name(new_name)
    if new_name in (learned_names(service, account_id) if account_id else names.user_styles()):
        raise ServiceError("conflict", f"You already have a style named '{new_name}'.")
    if account_id:
        service.files.put(_key(account_id, new_name), read_learned(service, account_id, name))
        delete(service, account_id, name)
    else:
        names.rename_style(name, new_name)


def delete(service: Service, account_id: str | None, name: str) -> None:
    if account_id:
        service.files.delete(_key(account_id, name).rpartition("/")[0])
    else:
        names.remove_style(name)


def _key(account_id: str, name: str) -> str:
    return f"styles/{account_id}/{names.check_name(name)}/learned{SUFFIX}"
