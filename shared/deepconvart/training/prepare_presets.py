"""Describes presets anew, as new weights require: python -m deepconvart.training.prepare_presets PAINTINGS

PAINTINGS is a folder of images, each named after its preset. A preset keeps its StyleBank bank, unless PAINTINGS also
has a learned style of its name.
"""

import sys
from pathlib import Path

from deepconvart.files import write_atomically
from deepconvart.images.folders import pictures_in
from deepconvart.styles.learned import SUFFIX, Learned
from deepconvart.styles.presets import pack, presets
from deepconvart.styles.style import Painting

if __name__ == "__main__":
    for image in pictures_in(Path(sys.argv[1])):
        preset, learned = presets()[image.stem], image.with_suffix(SUFFIX)
        bank = Learned(learned.read_bytes()).bank if learned.exists() else preset.description("stylebank")
        write_atomically(preset.path, pack(Painting(image), bank))
