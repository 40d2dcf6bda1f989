"""What a job is to do, without its files. It is stored with the job, so each new field needs a default."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Kind = Literal["picture", "video", "style"]


class Ingredient(BaseModel):
    name: str | None  # None for an image that came with the order
    weight: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    learned: bool = Field(default=False, exclude_if=lambda learned: not learned, description="By this account.")

    @property
    def is_file(self) -> bool:
        return self.name is None or self.learned


class Recipe(BaseModel):
    """Its files are the photo, clip or painting to learn; then each style that is a file; then the attachments."""

    kind: Kind = "picture"
    method: str
    settings: dict[str, Any]
    styles: list[Ingredient]
    attachments: list[str] = []  # the setting that each belongs to
    format: str | None = None  # of a video
    uploads: list[str] = []

    @property
    def file_count(self) -> int:
        return 1 + sum(style.is_file for style in self.styles) + len(self.attachments)
