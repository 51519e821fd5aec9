"""The encoder on the GPU, through the WebGPU plug-in. It runs in a process of its own, which a driver may crash."""

import importlib.util
import multiprocessing
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from inference.extraction.tokens import Floats, Ints
from inference.runtime import onnxruntime

PATIENCE = 60  # seconds for one window, which includes compiling its shaders


class GpuError(Exception):
    """Why the GPU cannot be used."""


@cache
def adapters() -> list[Any]:
    """The devices that the plug-in offers, discrete cards first."""
    if not importlib.util.find_spec("onnxruntime_ep_webgpu"):
        raise GpuError("the WebGPU plug-in is not installed")
    import onnxruntime_ep_webgpu as plugin

    try:
        onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise GpuError(f"the WebGPU plug-in did not load ({error})") from error
    found = [device for device in onnxruntime.get_ep_devices() if device.ep_name == plugin.get_ep_name()]
    return sorted(found, key=lambda device: device.device.metadata.get("Discrete") != "1")


class GpuEncoder:
    def __init__(self, graph: Path, software: bool) -> None:
        """`software` admits an adapter that runs on the CPU, which is only of use in tests."""
        if not adapters():
            raise GpuError("no GPU was found")
        device = adapters()[0].device
        if device.type == onnxruntime.OrtHardwareDeviceType.GPU:
            self.name = str(device.metadata.get("Description") or device.vendor or "graphics card")
        elif software:
            self.name = "software adapter"
        else:
            raise GpuError("only a software adapter was found")
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(graph, far_end), daemon=True)
        self._process.start()
        far_end.close()
        self._turn = threading.Lock()

    def run(self, inputs: dict[str, Ints]) -> list[Floats]:
        with self._turn:
            try:
                self._pipe.send(inputs)
                answer = self._pipe.recv() if self._pipe.poll(PATIENCE) else "the GPU stopped answering"
            except (EOFError, OSError):
                answer = "the GPU's driver crashed"
            if isinstance(answer, str):
                self.close()
                raise GpuError(answer)
        return list(answer)

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(graph: Path, pipe: Any) -> None:
    with suppress(EOFError):
        inputs = pipe.recv()
        try:
            session = _session(graph)
            while True:
                pipe.send(session.run(None, inputs))
                inputs = pipe.recv()
        except EOFError:
            raise
        except Exception as error:  # reported to the parent, which goes on without the GPU
            pipe.send(f"the GPU failed ({str(error)[:200]})")


def _session(graph: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.add_provider_for_devices(adapters()[:1], {})
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    session = onnxruntime.InferenceSession(graph, options, enable_fallback=False)
    for part in session.get_provider_graph_assignment_info():
        if part.ep_name == "CPUExecutionProvider" and any("MatMul" in node.op_type for node in part.get_nodes()):
            raise GpuError("it left matrix products to the CPU")
    return session
