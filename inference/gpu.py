"""The encoder on a GPU. It runs in a process of its own, which a driver may crash."""

import importlib.util
import multiprocessing
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inference.extraction.tokens import Floats, Ints
from inference.runtime import onnxruntime

PATIENCE = 60  # seconds for one window, which includes compiling its shaders
WEBGPU = "WebGpuExecutionProvider"
# The providers that a build of ONNX Runtime may have, best first.
PROVIDERS = {
    "CUDAExecutionProvider": "CUDA",
    "DmlExecutionProvider": "DirectML",
    WEBGPU: "WebGPU",
    "CoreMLExecutionProvider": "Core ML",
}
_PRODUCTS = ("MatMul", "FusedMatMul", "Gemm", "MultiHeadAttention")


class GpuError(Exception):
    """Why the GPU cannot be used."""


class Adapter(NamedTuple):
    provider: str
    name: str
    software: bool = False


def adapters() -> list[Adapter]:
    """What could run the encoder here, best first."""
    found = {
        name: Adapter(name, PROVIDERS[name])
        for name in onnxruntime.get_available_providers()
        if name in PROVIDERS and name != WEBGPU
    }
    for device in (each.device for each in _webgpu_devices()[:1]):
        software = device.type != onnxruntime.OrtHardwareDeviceType.GPU
        name = (
            "software adapter" if software else device.metadata.get("Description") or device.vendor or "graphics card"
        )
        found[WEBGPU] = Adapter(WEBGPU, f"{name}, WebGPU", software)
    return [found[name] for name in PROVIDERS if name in found]


class GpuEncoder:
    def __init__(self, adapter: Adapter, graph: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(adapter, graph, far_end), daemon=True)
        self._process.start()
        far_end.close()
        self._turn = threading.Lock()
        self._fault: str | None = None

    def run(self, inputs: dict[str, Ints]) -> list[Floats]:
        with self._turn:
            answer = self._fault or self._ask(inputs)
            if isinstance(answer, str):
                self._fault = answer
                self._process.kill()
                raise GpuError(answer)
        return answer

    def close(self) -> None:
        self._process.kill()
        with self._turn:
            self._process.join()
            self._pipe.close()

    def _ask(self, inputs: dict[str, Ints]) -> list[Floats] | str:
        try:
            self._pipe.send(inputs)
            answer: list[Floats] | str = self._pipe.recv() if self._pipe.poll(PATIENCE) else "the GPU stopped answering"
        except (EOFError, OSError):
            return "the GPU's driver crashed"
        sound = isinstance(answer, str) or all(np.isfinite(output).all() for output in answer)
        return answer if sound else "the GPU's numbers overflowed"


def session_on(adapter: Adapter, graph: Path) -> Any:
    """A provider quietly leaves to the CPU what it cannot run. One that does so with the heavy work is of no use."""
    options, providers = onnxruntime.SessionOptions(), None
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    if adapter.provider == WEBGPU:
        options.add_provider_for_devices(_webgpu_devices()[:1], {})
    else:
        providers = [adapter.provider]
        options.enable_mem_pattern = False  # DirectML refuses it
    session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
    for part in session.get_provider_graph_assignment_info():
        if part.ep_name == "CPUExecutionProvider" and any(node.op_type in _PRODUCTS for node in part.get_nodes()):
            raise GpuError("it left matrix products to the CPU")
    return session


@cache
def _webgpu_devices() -> list[Any]:
    """The devices that the plug-in offers: discrete cards first, software last."""
    if not importlib.util.find_spec("onnxruntime_ep_webgpu"):
        return []
    import onnxruntime_ep_webgpu as plugin

    try:
        onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise GpuError(f"the WebGPU plug-in did not load ({error})") from error
    found = [each for each in onnxruntime.get_ep_devices() if each.ep_name == plugin.get_ep_name()]
    real = onnxruntime.OrtHardwareDeviceType.GPU
    return sorted(found, key=lambda each: (each.device.type != real, each.device.metadata.get("Discrete") != "1"))


def _serve(adapter: Adapter, graph: Path, pipe: Any) -> None:
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        inputs = pipe.recv()
        try:
            session = session_on(adapter, graph)
            while True:
                pipe.send(session.run(None, inputs))
                inputs = pipe.recv()
        except EOFError:
            raise
        except Exception as error:  # reported to the parent, which goes on without the GPU
            pipe.send(f"the GPU failed ({str(error)[:200]})")
