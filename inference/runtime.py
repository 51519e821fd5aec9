"""The one place that loads ONNX Runtime, so that its telemetry is always off first."""

import os
import sys
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()
onnxruntime.set_default_logger_severity(4)

__all__ = ["CORES", "Session", "cpu_session", "onnxruntime"]

Session = Any
# Those that this process may use. The Python between the models' runs cannot keep more than eight busy.
CORES = min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1, 8)


def cpu_session(graph: Path | bytes, threads: int = 1, keep_memory: bool = True) -> Session:
    """Without `keep_memory`, what a run needed is given back after it."""
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = keep_memory
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
