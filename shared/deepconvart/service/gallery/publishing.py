"""Publishing and removing. Each change sends its chore under the gallery's lock, so the chore runs after the commit."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from deepconvart.images.encode import JPEG, encode
from deepconvart.images.resize import shrink
from deepconvart.methods import METHODS
from deepconvart.methods.retouch import FADE
from deepconvart.service.context import Service
from deepconvart.service.gallery.pages import FIRST_PAGE, Credit, PostView, Shown, post_folder, query_page, view_post
from deepconvart.service.jobs import lifecycle, outputs
from deepconvart.service.problems import Problem
from deepconvart.service.recipes import Ingredient, Recipe
from deepconvart.service.seams.database import lock
from deepconvart.service.seams.queues import Message
from deepconvart.service.signing import new_id
from deepconvart.service.tables import Job, Post
from deepconvart.styles.presets import presets

IMAGE_SIDE, THUMBNAIL_SIDE = 1600, 480
IMAGE_FORMAT, THUMBNAIL_FORMAT = JPEG._replace(options={"quality": 88}), JPEG._replace(options={"quality": 72})


def draft(job: Job, title: str = "") -> Shown:
    recipe, result = Recipe.model_validate(job.recipe), outputs.result_of(job)
    if recipe.kind != "picture":
        raise Problem("not_publishable", "The gallery shows pictures only.")
    if "mask" in recipe.attachments or recipe.settings.get("subject") == "photo" or METHODS[recipe.method].photographic:
        raise Problem("not_publishable", "This result may show your photo as it is, and photos stay private.")
    if result.like_photo or recipe.settings["style_weight"] < FADE:
        raise Problem("not_publishable", "This result is nearly your photo, and photos stay private.")
    if result.like_photo is None and (recipe.settings["style_weight"] < 1 or any(x.is_file for x in recipe.styles)):
        raise Problem(
            "not_publishable", "This result was never compared with your photo. Paint it again to publish it."
        )
    width, height = result.size.with_long_side(min(IMAGE_SIDE, max(result.size)))
    settings = {name: value for name, value in recipe.settings.items() if name != "output_size"}
    styles = list(map(_credit, recipe.styles))
    return Shown(title=title, width=width, height=height, method=recipe.method, settings=settings, styles=styles)


def published(session: Session, job_id: str) -> PostView | None:
    if session.scalar(select(Post.id).filter_by(job_id=job_id, state="taken_down")):
        raise Problem("not_publishable", "The site's operator removed this picture from the gallery.")
    return next(iter(query_page(session, Post.job_id == job_id).items), None)


def publish(service: Service, job: Job, title: str) -> PostView:
    """Publishing again changes nothing."""
    with service.database.transaction() as session:
        if view := published(session, job.id):
            return view
    post = Post(id=new_id("post"), job_id=job.id, method=job.recipe["method"], shown=draft(job, title).model_dump())
    picture = shrink(outputs.original(service, job), IMAGE_SIDE)
    image = encode(picture.to_image(), IMAGE_FORMAT)
    thumbnail = encode(shrink(picture, THUMBNAIL_SIDE).to_image(), THUMBNAIL_FORMAT)
    service.moderate(image)

    with service.database.transaction() as session:
        lock(session, "gallery")
        lifecycle.existing(lifecycle.locked(session, job.id))
        if view := published(session, job.id):
            return view
        service.chores.send(Message(task="sync_post", id=post.id))
        service.media.put(f"{post_folder(post.id)}/image.jpg", image)
        service.media.put(f"{post_folder(post.id)}/thumbnail.jpg", thumbnail)
        session.add(post)
        view = view_post(session, post.id)
    sync_post(service, post.id)
    return view


def withdraw(service: Service, job_id: str) -> None:
    _remove(service, Post.job_id == job_id, "withdrawn")


def take_down(service: Service, post_id: str) -> None:
    if not _remove(service, Post.id == post_id, "taken_down"):
        raise Problem("not_found", f"{post_id} is not in the gallery.")


def sync_post(service: Service, post_id: str) -> None:
    """Make the public files agree with the database."""
    with service.database.transaction() as session:
        lock(session, "gallery")
        service.media.put(FIRST_PAGE, query_page(session).model_dump_json().encode())
        public = session.scalar(select(Post.id).filter_by(id=post_id, state="public"))
    if not public:
        service.media.delete(post_folder(post_id))
        service.evict(f"/media/{post_folder(post_id)}/*")


def _remove(service: Service, which: ColumnElement[bool], state: str) -> bool:
    with service.database.transaction() as session:
        lock(session, "gallery")
        post = session.scalar(select(Post).where(which, Post.state == "public"))
        if post is None:
            return False
        post.state, post.shown = state, {}
        service.chores.send(Message(task="sync_post", id=post.id))
    sync_post(service, post.id)
    return True


def _credit(style: Ingredient) -> Credit:
    preset = presets().get(style.name or "")
    if preset is None:
        return Credit(name=None, weight=style.weight)
    return Credit(name=preset.name, title=preset.title, artist=preset.artist, year=preset.year, weight=style.weight)
