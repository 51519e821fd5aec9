"""The encoder on a GPU. It runs in a process of its own, which a driver may crash."""

import importlib.util
import os
import queue
import re
import signal
import threading
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.runtime import onnxruntime
from resources.translations import for_storage

Inputs = dict[str, NDArray[np.int64]]
Outputs = list[NDArray[np.float32]]

PATIENCE = 60  # seconds for one window, which includes compiling its shaders
# While the GPU works on one window, the last one's answer and the next one travel through the other pipe.
LANES = 2
OUT_OF_MEMORY = for_storage("the GPU ran out of memory")
CUDA = "CUDAExecutionProvider"
WEBGPU = "WebGpuExecutionProvider"
# The providers that a build of ONNX Runtime may have, best first.
PROVIDERS = {
    CUDA: "CUDA",
    "DmlExecutionProvider": "DirectML",
    WEBGPU: "WebGPU",
    "CoreMLExecutionProvider": "Core ML",
}
_NO_MEMORY = re.compile(r"out.?of.?(device.?|host.?)?memory|bad.alloc|failed to allocate", re.IGNORECASE)
_PRODUCTS = ("MatMul", "FusedMatMul", "Gemm", "MultiHeadAttention")


class GpuError(Exception):
    """Why the GPU cannot be used. A fault is remembered, so it is English until `runner.py` shows it."""


class Adapter(NamedTuple):
    provider: str
    name: str
    software: bool = False
    # The cards and the software between them and us. A verdict holds only while this stays the same.
    identity: str = ""


def adapters() -> list[Adapter]:
    """What could run the encoder here, best first."""
    built_in = [name for name in onnxruntime.get_available_providers() if name in PROVIDERS and name != WEBGPU]
    try:
        devices = _webgpu_devices()
    except GpuError:
        if not built_in:
            raise
        devices = []
    cards = [(each.device.vendor_id, each.device.device_id, each.ep_metadata.get("version")) for each in devices]
    identity = f"{onnxruntime.__version__} {cards}"
    found = {name: Adapter(name, PROVIDERS[name], False, identity) for name in built_in}
    if devices:
        real = [each.device for each in devices if each.device.type == onnxruntime.OrtHardwareDeviceType.GPU]
        # WebGPU chooses among the cards by itself, whichever device it is given, and does not say which it took.
        names = (card.metadata.get("Description") or card.vendor or for_storage("graphics card") for card in real)
        name = " / ".join(dict.fromkeys(names)) or for_storage("software adapter")
        found[WEBGPU] = Adapter(WEBGPU, f"{name}, WebGPU", not real, identity)
    return [found[name] for name in PROVIDERS if name in found]


class GpuEncoder:
    """Threads may share it. After one fault, every run fails with that fault."""

    def __init__(self, adapter: Adapter, graph: Path) -> None:
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        near_ends, far_ends = zip(*(context.Pipe() for _ in range(LANES)), strict=True)
        self._process = context.Process(target=_serve, args=(adapter, graph, far_ends), daemon=True)
        self._process.start()
        self._free: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for near_end, far_end in zip(near_ends, far_ends, strict=True):
            far_end.close()
            self._free.put(near_end)
        self._faults: list[str] = []

    def run(self, inputs: Inputs) -> Outputs:
        pipe = self._free.get()
        try:
            answer = self._faults[0] if self._faults else _ask(pipe, inputs)
            if isinstance(answer, str):
                self._faults.append(answer)
                self._process.kill()
                raise GpuError(self._faults[0])
            return answer
        finally:
            self._free.put(pipe)

    def close(self) -> None:
        self._process.kill()
        # A process that is stuck inside the driver cannot be killed, and must not be waited for.
        self._process.join(5)


def _ask(pipe: Any, inputs: Inputs) -> Outputs | str:
    try:
        pipe.send(inputs)
        answer: Outputs | str = pipe.recv() if pipe.poll(PATIENCE) else for_storage("the GPU stopped answering")
    except (EOFError, OSError):
        return for_storage("the GPU's driver crashed")
    if isinstance(answer, str):
        return answer
    if not all(np.isfinite(output).all() for output in answer):
        return for_storage("the GPU's numbers overflowed")
    # A device that was lost, or had no memory for a buffer, can answer with zeros and no error.
    return (
        answer if all(output.any(axis=-1).all() for output in answer) else for_storage("the GPU gave an empty answer")
    )


def session_on(adapter: Adapter, graph: Path) -> Any:
    """A provider quietly leaves to the CPU what it cannot run. One that does so with the heavy work is of no use."""
    options, providers = onnxruntime.SessionOptions(), None
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    if adapter.provider == WEBGPU:
        options.add_provider_for_devices(_webgpu_devices()[:1], {"powerPreference": "high-performance"})
    else:
        # TF32 would give the fp32 graph the errors of the fp16 one.
        providers = [(adapter.provider, {"use_tf32": "0"} if adapter.provider == CUDA else {})]
        options.enable_mem_pattern = False  # DirectML refuses it
    if adapter.provider == CUDA:
        with redirect_stdout(None):
            onnxruntime.preload_dlls()  # pip puts NVIDIA's libraries where the system does not look
    session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
    if adapter.provider not in session.get_providers():
        raise GpuError(
            for_storage(
                "{provider} did not start: its libraries or its driver may be missing",
                provider=PROVIDERS[adapter.provider],
            )
        )
    for part in session.get_provider_graph_assignment_info():
        if part.ep_name == "CPUExecutionProvider" and any(node.op_type in _PRODUCTS for node in part.get_nodes()):
            raise GpuError(for_storage("the GPU left matrix products to the CPU"))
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
        raise GpuError(for_storage("the WebGPU plug-in did not load ({cause})", cause=error)) from error
    found = [each for each in onnxruntime.get_ep_devices() if each.ep_name == plugin.get_ep_name()]
    real = onnxruntime.OrtHardwareDeviceType.GPU
    return sorted(found, key=lambda each: (each.device.type != real, each.device.metadata.get("Discrete") != "1"))


def _serve(adapter: Adapter, graph: Path, pipes: list[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle, and no crash
    session = cache(lambda: session_on(adapter, graph))
    turn = threading.Lock()  # DirectML allows one run at a time

    def answer(inputs: Inputs) -> Outputs | str:
        try:
            with turn:
                outputs: Outputs = session().run(None, inputs)
        except GpuError as error:
            return str(error)
        except Exception as error:  # reported to the parent, which goes on without the GPU
            short = isinstance(error, MemoryError) or _NO_MEMORY.search(str(error))
            return (
                OUT_OF_MEMORY
                if short
                else for_storage("the GPU failed ({detail})", detail=" ".join(str(error).split())[:200])
            )
        return outputs

    def lane(pipe: Any) -> None:
        try:
            while True:
                pipe.send(answer(pipe.recv()))
        finally:
            os._exit(0)  # the parent has gone, or learns of the fault from the closed pipe

    for pipe in pipes[1:]:
        threading.Thread(target=lane, args=(pipe,)).start()
    lane(pipes[0])
