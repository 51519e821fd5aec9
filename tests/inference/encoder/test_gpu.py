"""The GPU path, on a software Vulkan driver. It shows that the path is right, and nothing of its speed."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from inference import pack
from inference.analyser import Analyser
from inference.encoder import gpu, gpu_verdicts
from inference.encoder.gpu import GpuError
from inference.encoder.gpu_self_test import GpuSelfTest
from inference.runtime import cpu_session
from inference.training import corpora

DRIVER = os.environ.get("CASELIGHT_TEST_VULKAN")
needs_driver = pytest.mark.skipif(not DRIVER, reason="set CASELIGHT_TEST_VULKAN to lavapipe's ICD file")
# The plug-in looks for adapters once, so each story has a process of its own.
OPENING = """
import contextlib, io, json, os, signal, sys, resources
from pathlib import Path
from inference.encoder import runner, gpu, gpu_self_test
from inference import pack
from inference.analyser import Analyser
shipped, texts = pack.Pack.open(resources.PACK), json.load(sys.stdin)
def spans(analyser):
    return [[at, e.start, e.end, e.type] for at, x in enumerate(analyser.extract(texts)) for e in x.entities]
def pose_as_a_card(fast=True):
    runner.adapters = lambda: [each._replace(software=False) for each in gpu.adapters()]
    if fast:
        gpu_self_test.SLOWEST = 1e9
def start(device="auto"):
    with Analyser(shipped, device) as analyser:
        return analyser.device
"""
TEXT = ["She was admitted with melena while on warfarin 5 mg daily."]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Shared, so that the slow software driver takes the self-test and compiles its shaders as seldom as can be."""
    return tmp_path_factory.mktemp("cache")


def run(story, texts, cache, driver=DRIVER, verdicts_in=None):
    environment = {
        "VK_DRIVER_FILES": driver,
        "XDG_RUNTIME_DIR": str(cache),
        "XDG_CACHE_HOME": str(cache),
        "CASELIGHT_CACHE": str(verdicts_in or cache),
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
    }
    command = [sys.executable, "-c", OPENING + story]
    done = subprocess.run(
        command, input=json.dumps(texts), env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@needs_driver
def test_the_gpu_finds_the_spans_of_the_float_graph_on_the_cpu(analyser, cache):
    texts = [document["text"] for document in corpora.written("dev")[::8]]
    story = "with Analyser(shipped, 'gpu') as a: print(json.dumps([spans(a), a.device]))"
    found, device = run(story, texts, cache)
    with Analyser(analyser.pack, "cpu") as exact:
        exact._extractor.encoder._cpu = cpu_session(analyser.pack.folder / pack.FLOAT_ENCODER)
        expected = {(at, e.start, e.end, e.type) for at, x in enumerate(exact.extract(texts)) for e in x.entities}
    assert device.startswith("GPU: software adapter, WebGPU")
    assert len(expected & set(map(tuple, found))) >= 0.99 * max(len(expected), len(found)) > 300


@needs_driver
def test_every_matrix_product_is_placed_on_the_gpu(cache):
    story = """
(adapter,) = gpu.adapters()
def placed(graph):
    parts = gpu.session_on(adapter, shipped.folder / graph).get_provider_graph_assignment_info()
    return [part.ep_name for part in parts for node in part.get_nodes() if "MatMul" in node.op_type]
print(json.dumps([placed(pack.FLOAT_ENCODER), placed(pack.HALF_ENCODER)]))
"""
    assert run(story, [], cache) == [["WebGpuExecutionProvider"] * 97] * 2


@needs_driver
def test_auto_never_takes_a_software_adapter(cache):
    assert run("print(json.dumps(Analyser(shipped).device))", [], cache) == "CPU: only a software adapter was found"


@needs_driver
def test_auto_never_takes_software_that_poses_as_a_card(cache):
    story = """
del runner._GRAPHS["fp16"]
pose_as_a_card(fast=False)
gpu_self_test.GpuSelfTest.check_answers = lambda *_: None
runner.WINDOW = 18
print(json.dumps(start()))
"""
    assert run(story, [], cache) == "CPU: the GPU is slower than the CPU"


@needs_driver
def test_a_driver_that_crashes_hangs_or_runs_out_of_memory_costs_no_work(cache):
    story = """
import resource
del runner._GRAPHS["fp16"]
pose_as_a_card()
gpu_self_test.GpuSelfTest.check_answers = lambda test, run, precision: run(test.windows[0])
gpu_self_test.GpuSelfTest.check_speed = lambda *_: None
def hang(process):
    gpu.PATIENCE = 1
    os.kill(process, signal.SIGSTOP)
def crash(process): os.kill(process, signal.SIGKILL)
def starve(process): resource.prlimit(process, resource.RLIMIT_AS, (0, 0))
told = []
for blow in (crash, starve, hang):
    with Analyser(shipped) as a:
        first = a.device
        blow(a._extractor.encoder._gpu._process.pid)
        told.append([first, spans(a), a.notice, len(list(Path(os.environ["CASELIGHT_CACHE"]).rglob("*.json")))])
with Analyser(shipped, "cpu") as a:
    print(json.dumps([spans(a), told]))
"""
    expected, told = run(story, [TEXT[0] * 12, *TEXT * 2], cache, verdicts_in=cache / "blows")
    for (first, found, second, remembered), why in zip(told, ("crashed", "", "stopped answering"), strict=True):
        assert first.startswith("GPU") and second.startswith("The analysis used the CPU: the GPU") and why in second
        assert found == expected != []
        assert not remembered


@needs_driver
def test_with_gpu_asked_for_nothing_runs_on_the_cpu_after_a_crash(cache):
    story = """
errors = []
with Analyser(shipped, "gpu") as a:
    os.kill(a._extractor.encoder._gpu._process.pid, signal.SIGKILL)
    for _ in range(2):
        try: spans(a)
        except gpu.GpuError as error: errors.append(str(error))
print(json.dumps(errors))
"""
    assert run(story, TEXT, cache) == ["The GPU cannot be used: the GPU's driver crashed."] * 2


@needs_driver
def test_a_verdict_is_kept_until_doctor_tests_anew(cache, tmp_path):
    story = """
from app.cli import cli
pose_as_a_card()
runner.WINDOW, gpu.PATIENCE, told = 18, 0, []
told.append(start())
gpu.PATIENCE = 60
told.append(start())
del runner._GRAPHS["fp16"]
with contextlib.redirect_stdout(io.StringIO()) as printed:
    cli(["doctor"], standalone_mode=False)
gpu_self_test.GpuSelfTest.check_answers = None
print(json.dumps([*told, printed.getvalue(), start()]))
"""
    hung, remembered, doctor, passed = run(story, [], cache, verdicts_in=tmp_path)
    assert hung == "CPU: the GPU stopped answering"
    assert remembered.startswith(f"{hung} (in an earlier test")
    assert passed == "GPU: software adapter, WebGPU, fp32"
    assert f"Device: {passed}" in doctor


def test_a_verdict_holds_for_one_card_pack_and_driver_and_a_fault_for_a_week(tmp_path, monkeypatch):
    drivers = tmp_path / "drivers"
    drivers.mkdir()
    monkeypatch.setenv("CASELIGHT_CACHE", str(tmp_path))
    monkeypatch.setattr(gpu_verdicts, "_DRIVER_FOLDERS", [str(drivers)])
    gpu_verdicts.VerdictCache("card", "pack").write(None)
    gpu_verdicts.VerdictCache("old card", "pack").write("crashed")
    assert gpu_verdicts.VerdictCache("old card", "pack").read().fault == "crashed"
    assert gpu_verdicts.VerdictCache("card", "new pack").read() is None
    monkeypatch.setattr(gpu_verdicts, "FAULT_LASTS", 0)
    assert gpu_verdicts.VerdictCache("old card", "pack").read() is None
    assert gpu_verdicts.VerdictCache("card", "pack").read().fault is None
    os.utime(drivers, (1, 1))
    assert gpu_verdicts.VerdictCache("card", "pack").read() is None


def test_a_cache_that_is_damaged_or_cannot_be_written_holds_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("CASELIGHT_CACHE", str(tmp_path))
    gpu_verdicts.VerdictCache("card").write(None)
    (file,) = tmp_path.rglob("*.json")
    file.write_bytes(b"")
    assert gpu_verdicts.VerdictCache("card").read() is None
    monkeypatch.setenv("CASELIGHT_CACHE", str(file))
    gpu_verdicts.VerdictCache("card").write(None)
    assert gpu_verdicts.VerdictCache("card").read() is None


def test_the_self_test_refuses_a_small_error_in_one_token_of_a_long_window(analyser):
    graph = analyser.pack.folder / pack.FLOAT_ENCODER
    windows = [{"ids": np.arange(length)[None], "shapes": np.zeros((1, length), np.int64)} for length in (9, 256)]
    test, session = GpuSelfTest(graph, windows), cpu_session(graph)

    def off_by(error):
        def answer(window):
            vectors, *others = session.run(None, window)
            vectors[0, 200:201, 0] += error
            return [vectors, *others]

        return answer

    test.check_answers(off_by(0.01), "fp16")
    for error, precision in ((0.06, "fp16"), (0.01, "fp32")):
        with pytest.raises(GpuError, match="wrong answer"):
            test.check_answers(off_by(error), precision)


@pytest.mark.skipif(sys.platform != "linux", reason="hides the GPU through Vulkan's loader")
def test_asking_for_a_gpu_that_is_not_there_fails(cache):
    story = "try: Analyser(shipped, 'gpu').device\nexcept gpu.GpuError as error: print(json.dumps(str(error)))"
    assert run(story, [], cache, "none.json").startswith("The GPU cannot be used")


@pytest.mark.parametrize(("cards", "named"), [(["Arc"], "Arc"), (["GeForce", "Iris"], "GeForce / Iris")])
def test_no_card_is_named_alone_where_webgpu_has_a_choice(monkeypatch, cards, named):
    def offered(name, kind):
        device = SimpleNamespace(type=kind, vendor_id=1, device_id=2, metadata={"Description": name})
        return SimpleNamespace(device=device, ep_metadata={})

    kinds = gpu.onnxruntime.OrtHardwareDeviceType
    devices = [*(offered(card, kinds.GPU) for card in cards), offered("lavapipe", kinds.CPU)]
    monkeypatch.setattr(gpu, "_webgpu_devices", lambda: devices)
    assert [each.name for each in gpu.adapters() if each.provider == gpu.WEBGPU] == [f"{named}, WebGPU"]
