"""What the database holds. Times are seconds since 1970. A change here needs a migration."""

import time
from typing import Annotated, Any, ClassVar, Literal, cast

from pydantic import BeforeValidator, TypeAdapter
from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, Integer, MetaData, String, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from deepconvart.service.jobs.specs import JobError, JobResult, JobSpec
from deepconvart.service.migrations.specs import upgrade_spec

Status = Literal["starting", "processing", "succeeded", "failed", "canceled"]
Id = Annotated[str, mapped_column(primary_key=True)]
Now = Annotated[float, mapped_column(default=time.time)]
AccountId = Annotated[str, mapped_column(ForeignKey("accounts.id"))]
PostId = Annotated[str, mapped_column(ForeignKey("posts.id"), primary_key=True)]


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        float: Double,
        int: BigInteger().with_variant(Integer, "sqlite"),
        Status: String,
        dict[str, Any]: JSON,
    }


class TypedJson[T]:
    """Shows a JSON column as a pydantic type. It is parsed on access, so one damaged row cannot block the queue."""

    def __init__(self, column: str, type_: Any) -> None:
        self._column, self._adapter = column, TypeAdapter[T](type_)

    def __get__(self, row: Table | None, _: object) -> T:
        return self._adapter.validate_python(getattr(row, self._column)) if row else cast(T, self)

    def __set__(self, row: Table, value: T) -> None:
        setattr(row, self._column, self._adapter.dump_python(value, mode="json"))


class Account(Table):
    __tablename__ = "accounts"

    id: Mapped[Id]
    name: Mapped[str]
    credits: Mapped[int] = mapped_column(default=0)  # always the sum of its ledger entries
    webhook_secret: Mapped[str]
    created_at: Mapped[Now]


class Key(Table):
    __tablename__ = "keys"

    id: Mapped[Id]
    account_id: Mapped[AccountId] = mapped_column(index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    hint: Mapped[str]
    created_at: Mapped[Now]
    revoked_at: Mapped[float | None]


class Entry(Table):
    """A line of the ledger. Triggers refuse to change or delete one."""

    __tablename__ = "ledger"
    __table_args__ = (
        UniqueConstraint("kind", "reference"),
        Index(None, "account_id", "id"),
        Index(None, "account_id", "created_at"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    credits: Mapped[int]
    kind: Mapped[str]
    reference: Mapped[str]
    created_at: Mapped[Now]


class Purchase(Table):
    __tablename__ = "purchases"

    id: Mapped[Id]  # Stripe's, of the Checkout session
    payment_intent: Mapped[str] = mapped_column(unique=True)
    account_id: Mapped[AccountId]
    opened_account: Mapped[bool]
    credits: Mapped[int]
    reversed_credits: Mapped[int] = mapped_column(default=0)
    claimed_at: Mapped[float | None]


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "account_id", "id"),)

    id: Mapped[Id]
    account_id: Mapped[str | None] = mapped_column(ForeignKey("accounts.id"))
    idempotency: Mapped[str | None] = mapped_column(unique=True)
    fingerprint: Mapped[str]  # of the spec, with the contents of its inputs
    request: Mapped[str | None]  # a digest of the request as it was sent, which outlasts its uploads
    stored_spec: Mapped[dict[str, Any]] = mapped_column("recipe")
    cost: Mapped[int]
    seconds: Mapped[float]  # estimated, on the CPU
    quota_usage: Mapped[dict[str, Any] | None] = mapped_column("ration")  # what it took of the quotas, until it ends
    turn: Mapped[int | None] = mapped_column(index=True)  # from queueing until it ends: the lowest runs first
    gpu_until: Mapped[float] = mapped_column(default=0)  # until then, it waits for the GPU
    site: Mapped[str]  # where it was submitted, for the links in its webhook

    status: Mapped[Status] = mapped_column(default="starting")
    progress: Mapped[float] = mapped_column(default=0)
    attempt: Mapped[int] = mapped_column(default=0)
    leased_until: Mapped[float] = mapped_column(default=0)
    stored_result: Mapped[dict[str, Any] | None] = mapped_column("result")
    stored_error: Mapped[dict[str, Any] | None] = mapped_column("error")
    created_at: Mapped[Now]
    finished_at: Mapped[float | None]
    expires_at: Mapped[float | None]

    webhook: Mapped[str | None]
    webhook_tries: Mapped[int] = mapped_column(default=0)
    webhook_due: Mapped[float | None]

    spec = TypedJson[JobSpec]("stored_spec", Annotated[JobSpec, BeforeValidator(upgrade_spec)])
    result = TypedJson[JobResult | None]("stored_result", JobResult | None)
    error = TypedJson[JobError | None]("stored_error", JobError | None)

    @property
    def finished(self) -> bool:
        return self.finished_at is not None


class Post(Table):
    """A published result. The row stays while its job can be published again, so that feedback and a takedown hold."""

    __tablename__ = "posts"
    __table_args__ = (Index(None, "state", "id"),)

    id: Mapped[Id]
    job_id: Mapped[str] = mapped_column(index=True)
    method: Mapped[str]
    state: Mapped[str] = mapped_column(default="public")  # or "pending", "withdrawn" or "taken_down"
    shown: Mapped[dict[str, Any]]
    stars: Mapped[int] = mapped_column(server_default="0", default=0)  # the sum of its ratings
    ratings: Mapped[int] = mapped_column(server_default="0", default=0)
    created_at: Mapped[Now]


class Rating(Table):
    __tablename__ = "ratings"

    post_id: Mapped[PostId]
    voter: Mapped[Id]
    stars: Mapped[int]


class Report(Table):
    __tablename__ = "reports"

    post_id: Mapped[PostId]
    reporter: Mapped[Id]
    reason: Mapped[str]
    created_at: Mapped[Now]
