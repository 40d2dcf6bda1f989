"""Ratings and reports."""

from pydantic import BaseModel
from sqlalchemy import func, select

from deepconvart.service.context import Service
from deepconvart.service.gallery.pages import PostView, view_post
from deepconvart.service.gallery.publishing import sync_post
from deepconvart.service.logs import log
from deepconvart.service.problems import Problem
from deepconvart.service.rations import Caller
from deepconvart.service.seams.database import lock
from deepconvart.service.tables import Post, Rating, Report


class MethodRating(BaseModel):
    method: str
    rating: float
    ratings: int


def rate(service: Service, caller: Caller, post_id: str, stars: int) -> PostView:
    voter = service.signer.sign(post_id, caller.identity)  # differs by post, so that no one's tastes can be listed
    with service.database.transaction() as session:
        lock(session, post_id)
        view_post(session, post_id)
        if session.get(Rating, (post_id, voter)):
            raise Problem("conflict", "You have rated this picture already.")
        session.add(Rating(post_id=post_id, voter=voter, stars=stars))
        view = view_post(session, post_id)
    sync_post(service, post_id)
    return view


def report(service: Service, caller: Caller, post_id: str, reason: str) -> None:
    with service.database.transaction() as session:
        lock(session, post_id)
        view_post(session, post_id)
        session.merge(Report(post_id=post_id, reporter=service.signer.sign(post_id, caller.identity), reason=reason))
    log.warning("post reported", post_id=post_id)


def open_reports(service: Service) -> list[Report]:
    with service.database.transaction() as session:
        return list(session.scalars(select(Report).join(Post).filter_by(state="public").order_by(Report.created_at)))


def ratings_by_method(service: Service) -> list[MethodRating]:
    query = select(Post.method, func.avg(Rating.stars), func.count()).join(Rating).where(Post.state != "taken_down")
    with service.database.transaction() as session:
        rows = session.execute(query.group_by(Post.method).order_by(Post.method))
        return [MethodRating(method=method, rating=rating, ratings=count) for method, rating, count in rows]
