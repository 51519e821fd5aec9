"""Runs the encoder on the best device that works, and says which that is."""

from typing import Literal

import numpy as np

from inference import pack
from inference.extraction.tokens import END, START, Floats, Ints
from inference.gpu import GpuEncoder, GpuError, adapters
from inference.runtime import cpu_session

Device = Literal["auto", "cpu", "gpu"]
# 8-bit activations alone move the vectors by a little. A broken driver gives zeros, NaN or noise.
LEAST_AGREEMENT = 0.97


class Encoder:
    def __init__(self, source: pack.Pack, device: Device, test_ids: Ints) -> None:
        """With `gpu`, a GPU that fails is an error. With `auto`, the work goes on on the CPU."""
        self._cpu = cpu_session(source.folder / pack.INT8_ENCODER)
        self._gpu: GpuEncoder | None = None
        self._required = device == "gpu"
        self.description = "CPU: chosen"
        if device != "cpu":
            try:
                self._find_gpu(source, test_ids)
            except GpuError as error:
                self._leave_gpu(error)

    def run(self, ids: Ints, shapes: Ints) -> tuple[Floats, Floats]:
        """One window's vectors and scores. Windows are never batched, so no report can change another's result."""
        inputs = _inputs(ids, shapes)
        outputs = None
        if gpu := self._gpu:
            try:
                outputs = gpu.run(inputs)
            except GpuError as error:
                self._leave_gpu(error)
        vectors, scores = outputs or self._cpu.run(None, inputs)
        return vectors[0, 1:-1], scores[0, 1:-1]

    def close(self) -> None:
        gpu, self._gpu = self._gpu, None
        if gpu:
            gpu.close()

    def _find_gpu(self, source: pack.Pack, test_ids: Ints) -> None:
        """The first adapter and precision that give the CPU's answer. One that runs in software is only for tests."""
        found = adapters()
        fault = GpuError("only a software adapter was found" if found else "no GPU was found")
        inputs = _inputs(test_ids, np.zeros_like(test_ids))
        expected, _ = self._cpu.run(None, inputs)
        for adapter in (each for each in found if self._required or not each.software):
            for precision, graph in (("fp16", pack.HALF_ENCODER), ("fp32", pack.FLOAT_ENCODER)):
                gpu = GpuEncoder(adapter, source.folder / graph)
                try:
                    vectors, _ = gpu.run(inputs)
                    if not vectors.std() or np.corrcoef(vectors.ravel(), expected.ravel())[0, 1] < LEAST_AGREEMENT:
                        raise GpuError("the GPU gave a wrong answer to the self-test")
                except GpuError as error:
                    gpu.close()
                    fault = error
                else:
                    self._gpu, self.description = gpu, f"GPU: {adapter.name}, {precision}"
                    return
        raise fault

    def _leave_gpu(self, error: GpuError) -> None:
        self.close()
        if self._required:
            raise GpuError(f"The GPU cannot be used: {error}.") from error
        self.description = f"CPU: {error}"


def _inputs(ids: Ints, shapes: Ints) -> dict[str, Ints]:
    return {"ids": np.concatenate([[START], ids, [END]])[None], "shapes": np.pad(shapes, 1)[None]}
