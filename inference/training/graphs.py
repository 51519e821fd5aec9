"""Writes a network as a pack's ONNX graphs, and reads those back into torch."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from transformers import AutoConfig, AutoModel

from inference import pack
from inference.encoder.tokens import WINDOW
from inference.training import head_graphs
from inference.training.head_graphs import OPSET
from inference.training.network import Network

Array = np.typing.NDArray[np.generic]

FUSED = "com.microsoft"
# Weights use seven bits, because eight overflow the sums of processors without VNNI.
WEIGHT_RANGE = 63


class EncoderGraph:
    """A BERT encoder written directly in ONNX Runtime's fused operators. Each tensor keeps its name in torch."""

    def __init__(self, network: Network, precision: int, layers: int | None = None) -> None:
        self.state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        self.precision = precision
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, Array] = {}
        config = network.encoder.config
        self.epsilon = config.layer_norm_eps
        x = self.working(self.embeddings())
        early = x
        for number in range(layers or config.num_hidden_layers):
            layer = f"encoder.encoder.layer.{number}"
            parts = [self.linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
            mixed = self.attention(parts, config.num_attention_heads, config.hidden_size)
            x = self.residual(mixed, x, f"{layer}.attention.output")
            x = self.residual(
                self.node("Gelu", self.linear(x, f"{layer}.intermediate.dense"), domain=FUSED), x, f"{layer}.output"
            )
            early = x if number + 1 == network.early_layers else early
        if precision == TensorProto.FLOAT16:
            x, early = (self.node("Cast", each, to=TensorProto.FLOAT) for each in (x, early))
        self.tensors["words.weight.T"] = self.state["words.weight"].T
        scores = self.node("Add", self.node("MatMul", x, "words.weight.T"), self.plain("words.bias"))
        self.nodes += [
            helper.make_node("Identity", [x], ["vectors"]),
            helper.make_node("Identity", [scores], ["scores"]),
            helper.make_node("Identity", [early], ["early"]),
        ]

    def node(self, operator: str, *inputs: str, **attributes: object) -> str:
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def plain(self, name: str) -> str:
        self.tensors[name] = self.state[name]
        return name

    def working(self, name: str) -> str:
        """A float tensor in the precision that the layers work in."""
        return self.node("Cast", name, to=self.precision) if self.precision == TensorProto.FLOAT16 else name

    def narrow(self, name: str, limit: int) -> tuple[Array, Array]:
        """Each row as integers, and its scale."""
        scale = np.abs(self.state[name]).max(1).clip(min=1e-8) / limit
        return np.round(self.state[name] / scale[:, None]).astype(np.int8), scale.astype(np.float32)

    def embeddings(self) -> str:
        table = "encoder.embeddings.{}_embeddings.weight".format
        words, scales = self.narrow(table("word"), 127)
        self.tensors |= {
            table("word"): words,
            table("word") + ".scale": scales[:, None],
            table("position"): self.state[table("position")][: WINDOW + 2],
            "zero": np.array([0]),
        }
        widened = self.node("Cast", self.node("Gather", table("word"), "ids"), to=TensorProto.FLOAT)
        x = self.node("Mul", widened, self.node("Gather", table("word") + ".scale", "ids"))
        x = self.node("Add", x, self.node("Slice", table("position"), "zero", self.node("Shape", "ids", start=1)))
        x = self.node("Add", x, self.node("Gather", self.plain(table("token_type")), "shapes"))
        norm = (self.plain(f"encoder.embeddings.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", x, *norm, epsilon=self.epsilon)

    def linear(self, x: str, name: str) -> str:
        weight, scale, bias = f"{name}.weight.T", f"{name}.weight.T.scale", self.plain(f"{name}.bias")
        rows, self.tensors[scale] = self.narrow(f"{name}.weight", WEIGHT_RANGE)
        self.tensors[weight] = rows.T
        if self.precision == TensorProto.INT8:
            return self.node("DynamicQuantizeMatMul", x, weight, scale, "", bias, domain=FUSED)
        widened = self.node("Mul", self.node("Cast", weight, to=TensorProto.FLOAT), scale)
        return self.node("Add", self.node("MatMul", x, self.working(widened)), self.working(bias))

    def attention(self, parts: list[str], heads: int, width: int) -> str:
        if self.precision == TensorProto.INT8:
            return self.node("MultiHeadAttention", *parts, domain=FUSED, num_heads=heads)
        # WebGPU's fused kernel gave answers that were off by a tenth.
        split, whole = (
            self.node("Constant", value_ints=shape) for shape in ([1, -1, heads, width // heads], [1, -1, width])
        )
        orders = ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
        query, key, value = (
            self.node("Transpose", self.node("Reshape", part, split), perm=order)
            for part, order in zip(parts, orders, strict=True)
        )
        scale = self.working(self.node("Constant", value_float=(width // heads) ** -0.5))
        shares = self.node("Softmax", self.node("MatMul", self.node("Mul", query, scale), key), axis=-1)
        return self.node("Reshape", self.node("Transpose", self.node("MatMul", shares, value), perm=orders[0]), whole)

    def residual(self, x: str, skip: str, name: str) -> str:
        norm = (self.working(self.plain(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        dense = self.linear(x, f"{name}.dense")
        if self.precision != TensorProto.INT8:
            return self.node("SkipLayerNormalization", dense, skip, *norm, domain=FUSED, epsilon=self.epsilon)
        # The CPU's fused kernel is not vectorised. These steps are, and in this form they are not fused back.
        weight, bias = norm
        last, epsilon = self.node("Constant", value_ints=[-1]), self.node("Constant", value_float=self.epsilon)
        total = self.node("Add", dense, skip)
        centred = self.node("Sub", total, self.node("ReduceMean", total, last))
        variance = self.node("ReduceMean", self.node("Mul", centred, centred), last)
        scale = self.node("Reciprocal", self.node("Sqrt", self.node("Add", variance, epsilon)))
        return self.node("Add", self.node("Mul", self.node("Mul", centred, scale), weight), bias)

    def model(self) -> onnx.ModelProto:
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "shapes")],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", None])
                for name in ("vectors", "scores", "early")
            ],
            [numpy_helper.from_array(array, name) for name, array in self.tensors.items()],
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def save(self, path: Path) -> None:
        # The graphs hold the same tensors in the same order, so each writes the same weights file.
        (path.parent / pack.ENCODER_WEIGHTS).unlink(missing_ok=True)
        onnx.save(self.model(), path, save_as_external_data=True, location=pack.ENCODER_WEIGHTS)


def export(network: Network, folder: Path) -> None:
    network.eval()
    EncoderGraph(network, TensorProto.INT8).save(folder / pack.INT8_ENCODER)
    EncoderGraph(network, TensorProto.FLOAT).save(folder / pack.FLOAT_ENCODER)
    EncoderGraph(network, TensorProto.FLOAT16).save(folder / pack.HALF_ENCODER)
    (folder / pack.ENCODER_WEIGHTS).chmod(0o644)
    width = network.encoder.config.hidden_size
    head_graphs.export(head_graphs.links_graph(width), network.links, "links", folder / pack.LINKS)
    if network.case:
        head_graphs.export(head_graphs.case_graph(2 * width), network.case, "case", folder / pack.CASE_GRAPH)


def restore(source: pack.Pack) -> Network:
    """The network whose weights are the pack's, so that training can go on from it."""
    names = (pack.INT8_ENCODER, pack.LINKS, *[pack.CASE_GRAPH] * source.decides_cases)
    graphs = (onnx.load(source.folder / name).graph for name in names)
    stored = {tensor.name: numpy_helper.to_array(tensor) for graph in graphs for tensor in graph.initializer}
    config = AutoConfig.for_model(**source.manifest.encoder)
    network = Network(AutoModel.from_config(config, add_pooling_layer=False))  # type: ignore[no-untyped-call]
    if source.decides_cases:
        network.add_case_head()
    for name, tensor in network.state_dict().items():
        key = name if name in stored else f"{name}.T"
        values = stored[key] * stored.get(f"{key}.scale", 1)
        values = values if key == name else values.T
        tensor[: len(values)] = torch.tensor(values)
    return network
