"""OpenVINO without its telemetry. Import it from here only."""

import sys

# Importing the package imports its model converter, which reports the import to Intel. The converter is optional,
# and None in sys.modules makes that one import fail.
_CONVERTER = "openvino.tools.ovc"
_blocked = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
try:
    import openvino as ov
    from openvino import opset13 as ops
finally:
    if _blocked:
        del sys.modules[_CONVERTER]

__all__ = ["ops", "ov"]
