import pytest
from PIL import Image

import deepconvart
from deepconvart.errors import SettingError


def test_a_textures_limit_holds_for_a_pil_image():
    with pytest.raises(SettingError, match="4 megapixels"):
        deepconvart.texture(Image.new("RGB", (2100, 2100)), (64, 64))
