import re
from pathlib import Path

import deepconvart
from deepconvart.service.api.error_handlers import STATUSES


def test_every_code_that_the_service_raises_has_a_status():
    sources = "".join(path.read_text() for path in Path(deepconvart.__file__).with_name("service").rglob("*.py"))
    codes = set(re.findall(r'ServiceError\(\s*"(\w+)"', sources))
    assert len(codes) > 20
    assert codes <= STATUSES.keys()
