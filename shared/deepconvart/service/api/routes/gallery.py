"""/gallery, and a job's publication in it."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import AfterValidator, BaseModel, Field

from deepconvart.service.api.callers import Anyone, Identified, OwnJob, TheService
from deepconvart.service.api.strict import Body
from deepconvart.service.gallery import feedback, pages, publishing, removal
from deepconvart.service.gallery.pages import Page, PostView, Shown
from deepconvart.service.signing import id_pattern

router = APIRouter(tags=["gallery"])

PostId = Annotated[str, Path(pattern=id_pattern("post"))]
OneLine = AfterValidator(lambda text: " ".join("".join(c if c >= " " and c != "\x7f" else " " for c in text).split()))


class Publication(BaseModel):
    draft: Shown | None = Field(description="What publishing would show, beside the result at this width and height.")
    post: PostView | None = Field(description="What is public now, or waits for approval.")


class Caption(Body):
    title: Annotated[str, Field(max_length=80), OneLine] = ""


class Stars(Body):
    stars: int = Field(ge=1, le=5, strict=True)


class Complaint(Body):
    reason: Annotated[str, Field(max_length=500), OneLine] = ""


@router.get("/jobs/{job_id}/publication")
def publication(service: TheService, job: OwnJob) -> Publication:
    with service.database.transaction() as session:
        post = publishing.published(session, job)
    return Publication(draft=None if post else publishing.draft(job), post=post)


@router.put("/jobs/{job_id}/publication")
async def publish(
    request: Request, service: TheService, caller: Identified, job: OwnJob, caption: Caption | None = None
) -> PostView:
    """Show a copy of the result, with its title, styles and settings, to everyone. The photo stays private.

    If the post's `state` is `pending`, it is shown once the site's operator has approved it.
    """
    title = caption.title if caption else ""
    return await request.app.state.copying.run(lambda: publishing.publish(service, caller, job, title))


@router.delete("/jobs/{job_id}/publication", status_code=204)
def withdraw(service: TheService, job: OwnJob) -> None:
    removal.withdraw(service, job.id)


@router.get("/gallery")
def gallery(
    service: TheService, _: Anyone, cursor: Annotated[str | None, Query(pattern=id_pattern("post"))] = None
) -> Page:
    """Published results, newest first."""
    return pages.read_page(service, cursor)


@router.get("/gallery/ratings")
def ratings(service: TheService, _: Anyone) -> list[feedback.MethodRating]:
    """The mean rating of each method."""
    return feedback.ratings_by_method(service)


@router.get("/gallery/{post_id}")
def post(service: TheService, _: Anyone, post_id: PostId) -> PostView:
    with service.database.transaction() as session:
        return pages.view_post(pages.public_post(session, post_id))


@router.post("/gallery/{post_id}/rating")
def rate(service: TheService, caller: Anyone, post_id: PostId, rating: Stars) -> PostView:
    """Once for each account or address."""
    return feedback.rate(service, caller, post_id, rating.stars)


@router.post("/gallery/{post_id}/report", status_code=204)
def report(service: TheService, caller: Anyone, post_id: PostId, complaint: Complaint) -> None:
    feedback.report(service, caller, post_id, complaint.reason)
