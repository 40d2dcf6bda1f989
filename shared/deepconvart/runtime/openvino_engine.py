"""The CPU engine: weightless ONNX graphs, bound to their weights and compiled by OpenVINO on first use."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock

from deepconvart import memory
from deepconvart.runtime.int8 import quantise
from deepconvart.runtime.quiet_openvino import ops, ov
from deepconvart.runtime.weights import Arrays, Weights

# Left alone, OpenVINO picks bfloat16 where it can: too coarse for whitening, and slower beside int8 convolutions.
OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
# Kernels are cached for each shape of picture. This holds those of a few shapes; the default lets them take gigabytes.
OPTIONS["CPU_RUNTIME_CACHE_CAPACITY"] = "128"


def graph_path(architecture: str, graph: str) -> Path:
    return Path(__file__).parent / "graphs" / f"{architecture}-{graph}.onnx"


class OpenVinoEngine:
    def __init__(self, weights: Weights, int8: bool) -> None:
        self._weights, self._int8 = weights, int8
        self._core = ov.Core()
        self._compiler = ThreadPoolExecutor(thread_name_prefix="compile")
        self._compiled: dict[str, Future[ov.CompiledModel]] = {}
        self._lock = Lock()
        memory.releasers.append(self._release)

    def precompile(self, graph: str) -> None:
        with self._lock:
            if graph not in self._compiled:
                self._compiled[graph] = self._compiler.submit(
                    lambda: self._core.compile_model(self._bind(graph), "CPU", OPTIONS)
                )

    def run(self, graph: str, inputs: Arrays) -> Arrays:
        self.precompile(graph)
        model = self._compiled[graph].result()
        arguments = {port: inputs[port.any_name] for port in model.inputs}
        outputs = model.create_infer_request().infer(arguments, share_inputs=True, share_outputs=True)
        return {port.any_name: array for port, array in outputs.items()}

    def _release(self) -> None:
        for model in [each for each in list(self._compiled.values()) if each.done()]:
            with suppress(RuntimeError):  # it is running, or could not be compiled
                model.result().release_memory()

    def _bind(self, graph: str) -> ov.Model:
        model = self._core.read_model(graph_path(self._weights.architecture, graph))
        # Descriptions are cheap, and are stored and shared between engines, so they stay exact.
        ranges = self._weights.ranges if self._int8 and graph != "describe" else {}
        for parameter in model.get_parameters():
            name = parameter.friendly_name
            if name in self._weights.parameters:
                weight, users = self._weights.parameters[name], parameter.output(0).get_target_inputs()
                for user in users:
                    if name in ranges:
                        quantise(user.get_node(), weight, ranges[name])
                    else:
                        user.replace_source_output(ops.constant(weight, shared_memory=True).output(0))
                model.remove_parameter(parameter)
        return model
