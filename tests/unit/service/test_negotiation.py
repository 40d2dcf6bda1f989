import pytest

from deepconvart.service.api.negotiation import wanted_format, wants_image


@pytest.mark.parametrize(
    ("accept", "image", "format"),
    [
        ("", False, None),
        ("*/*", False, None),
        ("application/json, image/png", False, None),
        ("image/png;q=0, */*", False, None),
        ("nonsense", False, None),
        ("image/*", True, None),
        ("image/avif", True, None),
        ("IMAGE/JPEG", True, "jpg"),
        ("image/png, image/jpeg, application/json", True, "png"),
        ("image/png;q=0.5, image/webp", True, "webp"),
        ("image/avif,image/webp,*/*;q=0.8", True, "webp"),
    ],
)
def test_the_accept_header_chooses_between_json_and_a_format(accept, image, format):
    assert (wants_image(accept), wanted_format(accept)) == (image, format)
