"""The base class of the runners."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from deepconvart import extras
from deepconvart.images import Pixels, Size
from deepconvart.images.decode import DECODING_SECONDS, read_size
from deepconvart.methods.base import Tier
from deepconvart.methods.costs import CostEstimate
from deepconvart.progress import ProgressCallback
from deepconvart.service.jobs.specs import InputName, JobResult, JobSpec
from deepconvart.styles.learned import is_learned, unpack

QUICK_SECONDS = 10
MAX_VALIDATION_SECONDS = 2
ENCODING_SECONDS = 0.1e-6  # per pixel


class JobOutput(NamedTuple):
    result: JobResult
    files: dict[str, bytes]  # by format


@dataclass(frozen=True)
class JobRunner[Spec: JobSpec](ABC):
    spec: Spec
    inputs: Mapping[InputName, bytes]

    @property
    @abstractmethod
    def tier(self) -> Tier: ...

    @abstractmethod
    def run(self, progress: ProgressCallback, watch: Callable[[Pixels], None]) -> JobOutput: ...

    @abstractmethod
    def _estimate(self) -> CostEstimate:
        """Estimate the cost from the inputs' headers. Raise if they show that the job cannot be done."""

    @abstractmethod
    def _validate(self) -> None:
        """Decode the `_validated_inputs`, and raise if one cannot be used."""

    @property
    def _validated_inputs(self) -> list[bytes]:
        return list(self.inputs.values())

    @property
    def source(self) -> bytes:
        """The photo, the video, or the painting that is learnt."""
        return self.inputs[self.spec.source]

    @property
    def input_bytes(self) -> int:
        return sum(map(len, self.inputs.values()))

    @cached_property
    def estimate(self) -> CostEstimate:
        return self._estimate()

    @cached_property
    def validation_seconds(self) -> float:
        return min(decoding_seconds(self._validated_inputs), MAX_VALIDATION_SECONDS)

    def validate(self) -> None:
        """Refuse inputs that cannot be used.

        Those that take too long to decode are left to the job, which is refunded if it fails.
        """
        if self.validation_seconds < MAX_VALIDATION_SECONDS:
            self._validate()

    def advice(self, fits: Callable[[Self], bool]) -> str:
        """Return a clause that says what to change so that a refused job fits, or "" if that is not known."""
        return ""

    @property
    def is_unstyled(self) -> bool:
        return False

    @property
    def is_quick(self) -> bool:
        """Whether this process can run it while the caller waits."""
        return self.estimate.seconds < QUICK_SECONDS and (not self.tier.extra or extras.installed(self.tier.extra))

    @property
    def fingerprint(self) -> str:
        spec = self.spec.model_dump_json(exclude={"uploads"}).encode()
        parts = [spec, *(self.inputs[name] for name in self.spec.input_names)]
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def image_size(file: bytes, role: str = "style image or mask") -> Size:
    """Return the size of an image, or of a learned style's painting."""
    return read_size(unpack(file)["image"].tobytes() if is_learned(file) else file, role)


def decoding_seconds(files: list[bytes]) -> float:
    return sum(image_size(file).area for file in files) * DECODING_SECONDS
