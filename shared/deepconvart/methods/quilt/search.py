"""The weighted squared difference between a block and every position of a source, all at once by FFT."""

from functools import reduce

import cv2
import numpy as np

from deepconvart.images import Pixels


class Search:
    """With weights w and a block T, the error at each position is sum(w T²) - 2 corr(S, w T) + corr(S², w)."""

    def __init__(self, source: Pixels, block: int) -> None:
        """Transform the source.

        `source` is float32, (height, width, channels). Values near 0 keep the rounding errors small.
        """
        height, width = source.shape[:2]
        self.positions = (height - block + 1, width - block + 1)
        self._padded = np.zeros((cv2.getOptimalDFTSize(height), cv2.getOptimalDFTSize(width)), np.float32)
        self._spectra, self._squares = (self._transform(each) for each in (source, source**2))
        self._padded[:] = 0
        self._energies: dict[bytes, Pixels] = {}

    def errors(self, block: Pixels, weights: Pixels, kind: bytes) -> Pixels:
        """Return the block's error at each position.

        `kind` names the weights, which have the block's shape. There are few kinds, so their term is kept.
        """
        if kind not in self._energies:
            self._energies[kind] = self._correlate(self._squares, weights)
        weighted = weights * block
        return cv2.addWeighted(
            self._energies[kind], 1, self._correlate(self._spectra, weighted), -2, float(np.vdot(weighted, block))
        )

    def _correlate(self, spectra: list[Pixels], block: Pixels) -> Pixels:
        pairs = zip(spectra, self._transform(block), strict=True)
        total = reduce(cv2.add, (cv2.mulSpectrums(source, kernel, 0, conjB=True) for source, kernel in pairs))
        return cv2.idft(total, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)[: self.positions[0], : self.positions[1]]

    def _transform(self, image: Pixels) -> list[Pixels]:
        spectra = []
        for channel in range(image.shape[2]):
            self._padded[: image.shape[0], : image.shape[1]] = image[..., channel]
            spectra.append(cv2.dft(self._padded))
        return spectra
