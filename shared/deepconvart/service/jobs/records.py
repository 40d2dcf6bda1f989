"""Finding a job's row and its folders."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from deepconvart.errors import ServiceError
from deepconvart.service.adapters.database import Page, paginate
from deepconvart.service.context import Service
from deepconvart.service.jobs.specs import PaintingSpec
from deepconvart.service.tables import Job


def locked(session: Session, job_id: str) -> Job | None:
    return session.get(Job, job_id, with_for_update=True)


def load(service: Service, job_id: str) -> Job:
    with service.database.transaction() as session:
        return existing(session.get(Job, job_id))


def existing(job: Job | None) -> Job:
    if job is None:
        raise ServiceError("not_found", "There is no such job.")
    return job


def list_jobs(service: Service, account_id: str, cursor: str | None, limit: int) -> Page[Job]:
    with service.database.transaction() as session:
        return paginate(session, select(Job).filter_by(account_id=account_id), Job.id, cursor, limit)


def methods_of(service: Service, job_ids: list[str]) -> dict[str, str]:
    """Return the method of each of these jobs that exists, or "learning"."""
    with service.database.transaction() as session:
        specs = {job.id: job.spec for job in session.scalars(select(Job).where(Job.id.in_(job_ids)))}
    return {job_id: spec.method if isinstance(spec, PaintingSpec) else "learning" for job_id, spec in specs.items()}


def inputs_folder(job_id: str) -> str:
    return f"inputs/{job_id}"


def results_folder(job_id: str) -> str:
    return f"results/{job_id}"


def copies_folder(job_id: str) -> str:
    return f"copies/{job_id}"
