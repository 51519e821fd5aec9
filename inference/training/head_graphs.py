"""Writes the link head and the case model as ONNX graphs. Tracing takes seconds, and depends only on the width."""

import logging
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from inference.deciding import layout, nodes
from inference.extraction import pairs
from inference.training.cases.network import CaseHead
from inference.training.network import LinkHead

OPSET = 18


def export(graph: bytes, head: nn.Module, prefix: str, path: Path) -> None:
    """Puts the head's weights into its graph, each under its name in the network."""
    model, state = onnx.load_from_string(graph), head.state_dict()
    # Stored in half precision to keep the pack small, and widened once as the graph loads.
    for tensor in model.graph.initializer:
        if (name := tensor.name) in state:
            tensor.CopyFrom(numpy_helper.from_array(state.pop(name).numpy().astype(np.float16), f"{prefix}.{name}"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT))
    assert not state, "the exporter renamed or merged some weights"
    onnx.save(model, path)


@cache
def links_graph(width: int) -> bytes:
    entity, pair = ({0: torch.export.Dim(name)} for name in ("entities", "pairs"))
    inputs = {
        "vectors": (torch.zeros(9, width), {0: torch.export.Dim("tokens")}),
        **{name: (torch.arange(3), entity) for name in ("firsts", "lasts", "types", "passages")},
        "heads": (torch.tensor([0, 1, 2, 0, 1]), pair),
        "tails": (torch.tensor([1, 2, 0, 2, 0]), pair),
        "distances": (torch.zeros(5, pairs.FEATURES, dtype=torch.int64), pair),
    }
    return _traced(LinkHead(width, nn.Identity()), inputs, ["labels", "relations"])


@cache
def case_graph(width: int) -> bytes:
    count = torch.export.Dim("nodes")
    node, pair = {0: count}, {0: count, 1: count}
    inputs = {
        "vectors": (torch.zeros(9, width), {0: torch.export.Dim("tokens")}),
        "borders": (torch.zeros(7, 5, dtype=torch.int64), node),
        "types": (torch.arange(7), node),
        "traits": (torch.zeros(7, nodes.TRAITS), node),
        "pairs": (torch.zeros(7, 7, nodes.PAIR_TRAITS), pair),
        "distances": (torch.zeros(7, 7, 2, dtype=torch.int64), pair),
        "meanings": (torch.zeros(7, nodes.MEANING), node),
    }
    return _traced(CaseHead(width, nn.Identity()), inputs, [f"{name}_scores" for name in layout.Scores._fields])


def _traced(head: nn.Module, inputs: dict[str, tuple[Tensor, Any]], outputs: list[str]) -> bytes:
    """`inputs` has an example of each, and its dimensions that vary."""
    examples, shapes = zip(*inputs.values(), strict=True)
    # The exporter's remarks are about its own insides, and would only alarm.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            head.eval(),
            examples,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=shapes,
            opset_version=OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes where each node came from, with the paths of the machine that ran it.
    for item in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        del item.metadata_props[:]
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())
