"""Describes the presets anew, as new weights require: python -m deepconvart.training.prepare_presets PAINTINGS

PAINTINGS is a folder with one image for each preset, named after it.
"""

import sys
from pathlib import Path

from deepconvart.files import write_atomically
from deepconvart.styles.presets import pack, presets
from deepconvart.styles.style import Painting

if __name__ == "__main__":
    for preset in presets().values():
        write_atomically(preset.path, pack(Painting(next(Path(sys.argv[1]).glob(f"{preset.name}.*")))))
