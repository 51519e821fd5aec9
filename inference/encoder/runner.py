"""Runs the encoder on the best device that works, and says which that is."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from inference import pack
from inference.analysis import Device
from inference.encoder import gpu_self_test, gpu_verdicts
from inference.encoder.gpu import LANES, OUT_OF_MEMORY, Adapter, GpuEncoder, GpuError, adapters
from inference.encoder.tokens import END, START, WINDOW, Floats, Ints
from inference.runtime import CORES, cpu_session
from resources.translations import for_storage, tr, tr_stored

_GRAPHS = {"fp16": pack.HALF_ENCODER, "fp32": pack.FLOAT_ENCODER}


class Encoder:
    def __init__(self, source: pack.Pack, device: Device, test_ids: Ints) -> None:
        """With `gpu`, a GPU that fails is an error. With `auto`, the work goes on on the CPU."""
        self._source = source
        self._cpu = cpu_session(source.folder / pack.INT8_ENCODER)
        self._gpu: GpuEncoder | None = None
        self._required = device == "gpu"
        self._leaving = threading.Lock()
        # One window to a core keeps every core busier than several cores to a window.
        self._pool = ThreadPoolExecutor(max(CORES, LANES))
        self.description = tr("CPU: chosen")
        self.without_gpu: str | None = None  # why, where one was wanted
        self.gpu_tried = False
        if device != "cpu":
            try:
                self._find_gpu(test_ids)
            except GpuError as error:
                self._do_without(error)

    def run(self, ids: Ints, shapes: Ints) -> list[Floats]:
        """One window's vectors, scores and any early vectors.

        Windows are never batched, so no report can change another's result.
        """
        inputs = window_inputs(ids, shapes)
        outputs = None
        if gpu := self._gpu:
            try:
                outputs = gpu.run(inputs)
            except GpuError as error:
                self._leave_gpu(error)
        return [output[0, 1:-1] for output in outputs or self._cpu.run(None, inputs)]

    def run_all(self, windows: Iterable[tuple[Ints, Ints]]) -> Iterator[list[Floats]]:
        """The windows of all texts share one queue, so that one long text uses every core."""
        return self._pool.map(lambda window: self.run(*window), windows)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        with self._leaving:
            gpu, self._gpu = self._gpu, None
        if gpu:
            gpu.close()
        self._pool.shutdown()

    def _find_gpu(self, test_ids: Ints) -> None:
        """The first adapter and precision that pass. One that runs in software is only for tests."""
        found = adapters()
        fault = GpuError(for_storage("only a software adapter was found") if found else for_storage("no GPU was found"))
        windows = [window_inputs(ids, np.zeros_like(ids)) for ids in (test_ids, np.resize(test_ids, WINDOW))]
        test = gpu_self_test.GpuSelfTest(self._source.folder / pack.FLOAT_ENCODER, windows)
        for adapter in (each for each in found if self._required or not each.software):
            self.gpu_tried = True
            for precision in _GRAPHS:
                try:
                    self._start(adapter, precision, test)
                    return
                except GpuError as error:
                    fault = error
        raise fault

    def _start(self, adapter: Adapter, precision: str, test: gpu_self_test.GpuSelfTest) -> None:
        limits = gpu_self_test.TOLERANCES[precision], None if self._required else gpu_self_test.SLOWEST
        record = gpu_verdicts.VerdictCache(adapter, precision, self._source.name, limits)
        known = record.read()
        if known and known.fault and not self._required:
            raise GpuError(
                for_storage("{cause} (in an earlier test, which caselight-cli doctor repeats)", cause=known.fault)
            )
        gpu = GpuEncoder(adapter, self._source.folder / _GRAPHS[precision])
        try:
            if known and not known.fault:
                gpu.run(test.windows[0])
            else:
                test.check_answers(gpu.run, precision)
                if not self._required:
                    test.check_speed(gpu, self._cpu)
                record.write(None)
        except GpuError as error:
            gpu.close()
            if str(error) != OUT_OF_MEMORY:  # another program may soon give it back
                record.write(str(error))
            raise
        card = ", ".join(map(tr_stored, adapter.name.split(", ")))
        self._gpu, self._record, self.description = (
            gpu,
            record,
            tr("GPU: {card}, {precision}", card=card, precision=precision),
        )

    def _leave_gpu(self, error: GpuError) -> None:
        """A laptop's sleep is enough to lose a GPU, so the fault is not remembered. The next start tests it anew."""
        with self._leaving:
            if gpu := self._gpu:
                self._record.forget()
                gpu.close()
                self._do_without(error)
                self._gpu = None

    def _do_without(self, error: GpuError) -> None:
        cause = tr_stored(str(error))
        if self._required:
            raise GpuError(tr("The GPU cannot be used: {cause}.", cause=cause)) from error
        self.without_gpu, self.description = cause, tr("CPU: {cause}", cause=cause)


def window_inputs(ids: Ints, shapes: Ints) -> dict[str, Ints]:
    return {"ids": np.concatenate([[START], ids, [END]])[None], "shapes": np.pad(shapes, 1)[None]}
