"""The static site's files, and the policy that they are served under, here and by CloudFront."""

from pathlib import Path

_PACKAGED = Path(__file__).parents[2] / "deepconvart_site"
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "frontend"


def content_security_policy(storage: str = "") -> str:
    """`storage` is the origin of signed links, where that is not the site's own."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob: data:; "
        f"connect-src 'self' {storage}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
