"""Reading the gallery. Its first page is also kept as a file, so that a visit does not wake the database."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from deepconvart.service.context import Service
from deepconvart.service.problems import Problem
from deepconvart.service.tables import Post, Rating

PAGE = 24
FIRST_PAGE = "gallery.json"


class Credit(BaseModel):
    name: str | None = Field(description="A preset's name; null for the painter's own style image.")
    title: str | None = None
    artist: str | None = None
    year: str | None = None
    weight: float


class Shown(BaseModel):
    """All that becomes public beside the picture."""

    title: str
    width: int
    height: int
    method: str
    settings: dict[str, Any]
    styles: list[Credit]


class PostView(Shown):
    id: str
    image: str = Field(description="A path on this site.")
    thumbnail: str
    rating: float | None
    ratings: int
    created_at: datetime


class Page(BaseModel):
    items: list[PostView] = []
    next: str | None = Field(default=None, description="The cursor of the next page.")


def read_page(service: Service, cursor: str | None) -> Page:
    if cursor:
        with service.database.transaction() as session:
            return query_page(session, Post.id < cursor)
    try:
        return Page.model_validate_json(service.media.get(FIRST_PAGE))
    except FileNotFoundError:
        return Page()


def query_page(session: Session, *conditions: ColumnElement[bool]) -> Page:
    stars, count = (
        select(total).where(Rating.post_id == Post.id).scalar_subquery()
        for total in (func.avg(Rating.stars), func.count())
    )
    query = select(Post, stars, count).where(Post.state == "public", *conditions).order_by(Post.id.desc())
    views = [
        PostView.model_validate(
            {"id": post.id, "created_at": post.created_at, "rating": rating, "ratings": ratings, **post.shown}
            | {kind: f"/media/{post_folder(post.id)}/{kind}.jpg" for kind in ("image", "thumbnail")}
        )
        for post, rating, ratings in session.execute(query.limit(PAGE + 1))
    ]
    return Page(items=views[:PAGE], next=views[PAGE - 1].id if len(views) > PAGE else None)


def view_post(session: Session, post_id: str) -> PostView:
    for view in query_page(session, Post.id == post_id).items:
        return view
    raise Problem("not_found", "This picture is not in the gallery.")


def post_folder(post_id: str) -> str:
    return f"posts/{post_id}"
