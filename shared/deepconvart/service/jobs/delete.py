"""Deleting a job and everything that came of it. Only its ledger entries remain."""

from deepconvart.service import uploads
from deepconvart.service.context import Service
from deepconvart.service.gallery.removal import withdraw
from deepconvart.service.jobs import lifecycle


def delete_job(service: Service, job_id: str) -> None:
    """The row goes last, so that after any failure the caller can simply ask again."""
    job = lifecycle.cancel(service, job_id)
    withdraw(service, job_id)
    for upload_id in job.recipe["uploads"]:
        uploads.delete(service, job.account_id, upload_id)
    service.files.delete(lifecycle.inputs_folder(job_id))
    with service.disk.using_reserve(), service.database.transaction() as session:
        if row := lifecycle.locked(session, job_id):
            service.files.delete(lifecycle.results_folder(job_id))
            service.files.delete(lifecycle.copies_folder(job_id))
            session.delete(row)
    withdraw(service, job_id)  # in case it was being published meanwhile
