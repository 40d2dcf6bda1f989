"""The policy that the site is served under, here and by CloudFront."""


def content_security_policy(storage: str = "") -> str:
    """Return the header's value. `storage` is the origin of signed links, where that is not the site's own."""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' blob: data:; "
        "media-src 'self' blob:; "
        f"connect-src 'self' {storage}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
