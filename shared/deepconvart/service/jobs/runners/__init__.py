"""A runner for each kind of job. It estimates and validates the job before any work is done, and then runs it."""

from collections.abc import Mapping
from typing import Any

from deepconvart.service.jobs.runners.base import JobRunner
from deepconvart.service.jobs.runners.image import ImageRunner
from deepconvart.service.jobs.runners.learn_style import LearnStyleRunner
from deepconvart.service.jobs.runners.video import VideoRunner
from deepconvart.service.jobs.specs import ImageSpec, InputName, JobSpec, LearnStyleSpec, VideoSpec


def runner_for(spec: JobSpec, inputs: Mapping[InputName, bytes]) -> JobRunner[Any]:
    match spec:
        case ImageSpec():
            return ImageRunner(spec, inputs)
        case VideoSpec():
            return VideoRunner(spec, inputs)
        case LearnStyleSpec():
            return LearnStyleRunner(spec, inputs)
