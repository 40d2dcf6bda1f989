"""/gallery/ID: the gallery's page, with one post's title and picture for link previews."""

import re
from contextlib import suppress
from html import escape

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from deepconvart import site_files
from deepconvart.errors import ServiceError
from deepconvart.service import quotas
from deepconvart.service.api.dependencies import ServiceDep, SiteDep, UnmeteredCallerDep
from deepconvart.service.gallery.pages import PostView, read_post
from deepconvart.service.signing import id_pattern
from deepconvart.service.site import content_security_policy

router = APIRouter(include_in_schema=False)


@router.api_route("/gallery/{post_id}", methods=["GET", "HEAD"])
def post_page(service: ServiceDep, caller: UnmeteredCallerDep, site: SiteDep, post_id: str) -> HTMLResponse:
    page = (site_files.FOLDER / "gallery.html").read_text()
    with suppress(ServiceError):  # the page's script says what is wrong
        if re.fullmatch(id_pattern("post"), post_id):
            quotas.spend(service, caller, requests=1)
            head = _head(read_post(service, post_id), site)
            page = re.sub("<title>.*</title>", lambda _: head, page)
    return HTMLResponse(page, headers={"Content-Security-Policy": content_security_policy()})


def _head(post: PostView, site: str) -> str:
    title, artists = post.title or "Untitled", " and ".join(x.artist or "a painting of their own" for x in post.styles)
    properties = {
        "og:type": "website",
        "og:title": title,
        "og:description": f"A photo, painted after {artists}.",
        "og:url": f"{site}/gallery/{post.id}",
        "og:image": site + post.image,
        "twitter:card": "summary_large_image",
    }
    tags = (f'<meta property="{name}" content="{escape(value)}" />' for name, value in properties.items())
    return f"<title>{escape(title)} · DeepConvArt</title>{''.join(tags)}"
