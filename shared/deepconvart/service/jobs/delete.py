"""Deleting a job and everything that came of it. Only its ledger entries remain."""

from deepconvart.service import uploads
from deepconvart.service.context import Service
from deepconvart.service.gallery.removal import withdraw
from deepconvart.service.jobs import lifecycle, records


def delete_job(service: Service, job_id: str) -> None:
    """Delete a job. Its row goes last, so that after any failure the caller can ask again."""
    job = lifecycle.cancel(service, job_id)
    withdraw(service, job_id)
    for upload_id in job.spec.uploads:
        uploads.delete(service, job.account_id, upload_id)
    service.files.delete(records.inputs_folder(job_id))
    lifecycle.remove(service, job_id)
    withdraw(service, job_id)  # in case it was being published meanwhile
