"""Runs a job that learns a StyleBank bank for a painting."""

from collections.abc import Callable

from deepconvart.images import Pixels
from deepconvart.images.decode import DECODING_SECONDS
from deepconvart.methods.base import Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.progress import ProgressCallback
from deepconvart.service.jobs.runners.base import JobOutput, JobRunner, image_size
from deepconvart.service.jobs.specs import JobResult, LearnStyleSpec
from deepconvart.service.tiers import LEARNING
from deepconvart.styles.learned import SUFFIX, read_painting
lazy from deepconvart.training.learn import learn

FORMAT = SUFFIX.removeprefix(".")
STARTING_SECONDS, STEP_SECONDS = 30, 1.4  # on two slow cores


class LearnStyleRunner(JobRunner[LearnStyleSpec]):
    @property
    def tier(self) -> Tier:
        return LEARNING

    def run(self, progress: ProgressCallback, watch: Callable[[Pixels], None]) -> JobOutput:
        file = learn(read_painting(self.source), [], self.spec.steps, progress)
        return JobOutput(JobResult(format=FORMAT), {FORMAT: file})

    def _estimate(self) -> CostEstimate:
        decoding = image_size(self.source, "image").area * DECODING_SECONDS
        return CostEstimate(1, decoding + STARTING_SECONDS + self.spec.steps * STEP_SECONDS)

    def _validate(self) -> None:
        read_painting(self.source)
