import pytest
from PIL import Image, ImageEnhance
from skimage import data

from deepconvart import suggest
from deepconvart.errors import SettingError
from deepconvart.styles.presets import presets
from deepconvart.suggestions import KINDS
from tests import pictures

PERSON, CAT = Image.fromarray(data.astronaut()), Image.fromarray(data.chelsea())
SCENES = [
    (PERSON, {"person", "day"}),
    (CAT, {"animal", "day"}),
    (pictures.photo(), {"scenery", "day"}),
    (ImageEnhance.Brightness(pictures.photos()["rocket"]).enhance(0.5), {"scenery", "night"}),
    (ImageEnhance.Brightness(PERSON).enhance(0.3), {"person", "night"}),
]


@pytest.mark.parametrize(("photo", "scene"), SCENES, ids=range(len(SCENES)))
def test_three_kinds_are_suggested_for_the_subject_and_the_light(photo, scene):
    for name, kind in zip(suggest(photo), KINDS, strict=True):
        assert presets()[name].entry.medium in kind
        assert scene <= set(presets()[name].entry.suits)


def test_different_photos_get_different_presets(run):
    advice = [suggest(photo) for photo, _ in SCENES]
    assert len(set(map(frozenset, advice))) == len(SCENES)
    PERSON.save("me.png")
    assert run("styles", "suggest", "me.png").out == advice[0]


def test_a_photo_without_colour_gets_a_drawing():
    assert presets()[suggest(CAT.convert("L"))[2]].tones.monochrome > 0.5


def test_every_preset_can_be_ranked_and_no_more():
    assert sorted(suggest(Image.new("RGB", (1, 1)), len(presets()))) == sorted(presets())
    for count in (0, len(presets()) + 1):
        with pytest.raises(SettingError, match="count"):
            suggest(CAT, count)
