"""Carrying each painted frame along the motion into the next, where the motion can be trusted."""

import cv2
import numpy as np

from deepconvart.images import Pixels, Size
from deepconvart.images.filters import Field, displace, overlay, to_bytes
from deepconvart.images.resize import downsample

FLOW_AREA = 384 * 216
MIN_SIDE = 32
# The share of the previous painting that is kept where nothing moves, and where things do. Moving a painting blurs
# it a little, so there it is renewed sooner.
KEPT_STILL, KEPT_MOVING = 0.97, 0.73
EXPLAINED_LEVELS = 1  # a motion that brings two frames no closer than this is the estimate's own noise
# Strokes bend around a passing thing. Unless they are renewed this far from it, and for a while, they stay as a trail.
SURROUNDINGS, SETTLING = 21, 0.85
NOISE_LEVELS, DISTRUSTED_LEVELS = 4, 14  # of the difference between a frame and the one before it, once aligned
CUT_SHARE = 0.6  # of a frame that is distrusted after a cut


class TemporalSmoother:
    """Reduces flicker. For each frame, `track` the photo, then paint it, then `smooth` the painting."""

    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._small: Pixels | None = None
        self._painting: Pixels | None = None
        self._disturbance: Field = np.zeros(1, np.float32)

    def track(self, photo: Pixels) -> bool:
        """Estimate the motion since the last frame.

        Return False at the start and at a cut, where nothing is carried over.
        """
        small = downsample(photo, Size.of(photo).with_area(FLOW_AREA).at_least(MIN_SIDE))
        before, self._small = self._small, small
        if before is None:
            self._shown = small  # the photo, carried along as its painting is
            return False
        flow = self._flow.calc(*(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (small, before)), None)  # type: ignore[call-overload]
        resting, following = _mismatch(small, before), _mismatch(small, warp(before, flow))
        explained = cv2.dilate(cv2.blur(resting - following, (5, 5)), np.ones((SURROUNDINGS,) * 2))
        moving = np.clip(explained / EXPLAINED_LEVELS - 1, 0, 1)
        self._motion = flow * moving[..., None]
        trust = _trust(np.where(moving > 0.5, following, resting))
        carried = warp(self._shown, self._motion)
        drifted = 1 - _trust(_mismatch(small, carried))  # a slow fade is too faint to notice between two frames
        disturbed = cv2.dilate(np.maximum(moving, drifted), np.ones((SURROUNDINGS,) * 2))
        self._disturbance = np.maximum(cv2.blur(disturbed, (9, 9)), SETTLING * self._disturbance)
        self._kept = trust * (KEPT_STILL + (KEPT_MOVING - KEPT_STILL) * self._disturbance)
        self._shown = overlay(small, carried, self._kept)
        if 1 - trust.mean() > CUT_SHARE:
            self._painting = None
        return self._painting is not None

    def smooth(self, painting: Pixels) -> Pixels:
        exact = painting.astype(np.float32)  # in 8 bits, a small share of a small difference would round to nothing
        if self._painting is not None:
            exact = overlay(exact, warp(self._painting, self._motion), self._kept)
        self._painting = exact
        return to_bytes(exact)


def warp(pixels: Pixels, flow: Pixels) -> Pixels:
    """Warp a picture along a flow. `flow` says where each pixel comes from. It may be of a smaller size."""
    size = Size.of(pixels)
    scaled = cv2.resize(flow * np.divide(size, Size.of(flow), dtype=np.float32), size)
    return displace(pixels, scaled, cv2.INTER_CUBIC)


def _mismatch(frame: Pixels, other: Pixels) -> Pixels:
    red, green, blue = cv2.split(cv2.absdiff(frame, other))
    return cv2.blur(cv2.max(cv2.max(red, green), blue).astype(np.float32), (3, 3))


def _trust(mismatch: Pixels) -> Field:
    """Return how well each place is aligned, from 0 to 1. What has just been uncovered cannot be."""
    spread = cv2.blur(cv2.dilate(mismatch, np.ones((3, 3))), (3, 3))
    return np.clip((DISTRUSTED_LEVELS - spread) / (DISTRUSTED_LEVELS - NOISE_LEVELS), 0, 1)
