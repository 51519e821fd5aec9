"""The GPU path, on a software Vulkan driver. It shows that the path is right, and nothing of its speed."""

import json
import os
import subprocess
import sys

import pytest

from inference import pack
from inference.analyser import Analyser
from inference.runtime import cpu_session
from inference.training import corpora

DRIVER = os.environ.get("CASELIGHT_TEST_VULKAN")
needs_driver = pytest.mark.skipif(not DRIVER, reason="set CASELIGHT_TEST_VULKAN to lavapipe's ICD file")
# The plug-in looks for adapters once, so each story has a process of its own.
OPENING = """
import json, os, signal, sys, resources
from inference import gpu, pack
from inference.analyser import Analyser
shipped, texts = pack.Pack.open(resources.PACK), json.load(sys.stdin)
def spans(analyser):
    return [[at, e.start, e.end, e.type] for at, x in enumerate(analyser.extract(texts)) for e in x.entities]
"""
TEXT = ["She was admitted with melena while on warfarin 5 mg daily."]


def run(story, texts, tmp_path, driver=DRIVER):
    environment = {
        "VK_DRIVER_FILES": driver,
        "XDG_RUNTIME_DIR": str(tmp_path),
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
    }
    command = [sys.executable, "-c", OPENING + story]
    done = subprocess.run(
        command, input=json.dumps(texts), env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@needs_driver
def test_the_gpu_finds_the_spans_of_the_float_graph_on_the_cpu(analyser, tmp_path):
    texts = [document["text"] for document in corpora.written("dev")[::8]]
    story = "with Analyser(shipped, 'gpu') as a: print(json.dumps([spans(a), a.device]))"
    found, device = run(story, texts, tmp_path)
    with Analyser(analyser.pack, "cpu") as exact:
        exact._extractor.encoder._cpu = cpu_session(analyser.pack.folder / pack.FLOAT_ENCODER)
        expected = {(at, e.start, e.end, e.type) for at, x in enumerate(exact.extract(texts)) for e in x.entities}
    assert device.startswith("GPU: software adapter, WebGPU")
    assert len(expected & set(map(tuple, found))) >= 0.99 * max(len(expected), len(found)) > 300


@needs_driver
def test_every_matrix_product_is_placed_on_the_gpu(tmp_path):
    story = """
(adapter,) = gpu.adapters()
def placed(graph):
    parts = gpu.session_on(adapter, shipped.folder / graph).get_provider_graph_assignment_info()
    return [part.ep_name for part in parts for node in part.get_nodes() if "MatMul" in node.op_type]
print(json.dumps([placed(pack.FLOAT_ENCODER), placed(pack.HALF_ENCODER)]))
"""
    assert run(story, [], tmp_path) == [["WebGpuExecutionProvider"] * 97] * 2


@needs_driver
def test_auto_never_takes_a_software_adapter(tmp_path):
    assert run("print(json.dumps(Analyser(shipped).device))", [], tmp_path) == "CPU: only a software adapter was found"


@needs_driver
@pytest.mark.parametrize(("blow", "why"), [("SIGKILL", "driver crashed"), ("SIGSTOP", "stopped answering")])
def test_a_driver_that_crashes_or_hangs_costs_no_work(tmp_path, blow, why):
    story = f"""
from inference import encoder
encoder.adapters = lambda: [each._replace(software=False) for each in gpu.adapters()]
with Analyser(shipped) as a:
    before, first = spans(a), a.device
    gpu.PATIENCE = 1
    os.kill(a._extractor.encoder._gpu._process.pid, signal.{blow})
    print(json.dumps([before, first, spans(a), a.device]))
"""
    before, first, after, second = run(story, TEXT * 3, tmp_path)
    assert first.startswith("GPU") and second.startswith("CPU") and why in second
    assert before == after != []


@pytest.mark.skipif(sys.platform != "linux", reason="hides the GPU through Vulkan's loader")
def test_asking_for_a_gpu_that_is_not_there_fails(tmp_path):
    story = "try: Analyser(shipped, 'gpu').device\nexcept gpu.GpuError as error: print(json.dumps(str(error)))"
    assert run(story, [], tmp_path, "none.json").startswith("The GPU cannot be used")
