"""What a GPU must show before it reads a report: the CPU's answer, and a speed that is worth having."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from inference.encoder.gpu import GpuEncoder, GpuError
from inference.encoder.tokens import Floats, Ints
from inference.runtime import CORES, Session, cpu_session
from resources.translations import for_storage

# The largest error of any one number, as a share of the standard deviation of its output. A sound fp16 run comes to
# 0.04. A faulty attention kernel came to 0.12, and only in a long window.
TOLERANCES = {"fp16": 0.08, "fp32": 0.002}
# Times the CPU's time for a window. The margin is for hyper-threads, which count as cores and add little.
SLOWEST = 2.0


class GpuSelfTest:
    """`windows` go from the shortest to the longest."""

    def __init__(self, float_graph: Path, windows: Sequence[dict[str, Ints]]) -> None:
        self._float_graph = float_graph
        self.windows = windows

    @cached_property
    def _expected(self) -> list[list[Floats]]:
        session = cpu_session(self._float_graph)
        return [session.run(None, window) for window in self.windows]

    def check_answers(self, run: Callable[[dict[str, Ints]], list[Floats]], precision: str) -> None:
        for window, outputs in zip(self.windows, self._expected, strict=True):
            for found, expected in zip(run(window), outputs, strict=True):
                if not np.allclose(found, expected, rtol=0, atol=TOLERANCES[precision] * expected.std()):
                    raise GpuError(for_storage("the GPU gave a wrong answer to the self-test"))

    def check_speed(self, gpu: GpuEncoder, cpu: Session) -> None:
        """A driver can also answer for a card in software, and nothing but its slowness shows that."""
        window = self.windows[-1]
        limit = SLOWEST * min(_seconds(lambda: cpu.run(None, window)) for _ in range(2)) / CORES
        if all(_seconds(lambda: gpu.run(window)) > limit for _ in range(2)):
            raise GpuError(for_storage("the GPU is slower than the CPU"))


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
