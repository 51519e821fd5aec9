"""Runs the encoder on the best device that works, and says which that is."""

from typing import Literal

import numpy as np

from inference import pack
from inference.extraction.tokens import END, START, Floats, Ints
from inference.gpu import GpuEncoder, GpuError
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
            expected, _ = self.run(test_ids, np.zeros_like(test_ids))
            try:
                self._gpu = GpuEncoder(source.folder / pack.FLOAT_ENCODER, software=self._required)
                self.description = f"GPU: {self._gpu.name}"
                vectors, _ = self.run(test_ids, np.zeros_like(test_ids))
                if not np.corrcoef(vectors.ravel(), expected.ravel())[0, 1] >= LEAST_AGREEMENT:
                    raise GpuError("the GPU gave a wrong answer to the self-test")
            except GpuError as error:
                self._leave_gpu(error)

    def run(self, ids: Ints, shapes: Ints) -> tuple[Floats, Floats]:
        """One window's vectors and scores. Windows are never batched, so no report can change another's result."""
        inputs = {"ids": np.concatenate([[START], ids, [END]])[None], "shapes": np.pad(shapes, 1)[None]}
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

    def _leave_gpu(self, error: GpuError) -> None:
        self.close()
        if self._required:
            raise GpuError(f"The GPU cannot be used: {error}.") from error
        self.description = f"CPU: {error}"
