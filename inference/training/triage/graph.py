"""Writes both models as one ONNX graph that reads one window. The large tables are stored in 8 bits."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from inference.training.triage.examples import Floats
from inference.training.triage.linear import Linear
from inference.training.triage.network import FILTERS, SPAN, WIDTH, Network
from inference.triage.features import MARKS

_GRAPH = """
<ir_version: 9, opset_import: ["" : 17]>
triage (int64[G] grams, int64[M] present_marks, int64[T, 2] words, int64[T] marks)
    => (float[6, 4] signals, float[G, 6] parts)
<int64[1] axis0 = {0}, int64[1] axis1 = {1}, int64[3] by_style = {-1, 3, 6}, int64[2] split = {18, 2},
 int64[1] flat = {-1}, int64[2] column = {6, 1}, float[1] one = {1.0}, float[1] four = {4.0},
 float[2] modern_form = {1.0, -1.0}>
{
    gram_bytes = Gather(gram_table, grams)
    gram_floats = Cast<to = 1>(gram_bytes)
    gram_count = Shape(grams)
    gram_count_float = Cast<to = 1>(gram_count)
    root = Sqrt(gram_count_float)
    scale = Div(gram_scale, root)
    gram_rows = Mul(gram_floats, scale)
    mark_rows = Gather(mark_table, present_marks)
    rows = Concat<axis = 0>(gram_rows, mark_rows)
    outcome_rows, style_rows = Split<axis = 1>(rows, split)
    style_logits = ReduceSum<keepdims = 0>(style_rows, axis0)
    styles = Sigmoid(style_logits)
    mixture = Concat<axis = 0>(one, styles)
    styled_rows = Reshape(outcome_rows, by_style)
    row_parts = MatMul(mixture, styled_rows)
    start = Sub(axis0, axis0)
    parts = Slice(row_parts, start, gram_count, axis0)
    linear = ReduceSum<keepdims = 0>(row_parts, axis0)

    word_bytes = Gather(word_table, words)
    word_floats = Cast<to = 1>(word_bytes)
    word_sums = ReduceSum<keepdims = 0>(word_floats, axis1)
    word_vectors = Mul(word_sums, word_scale)
    mark_vectors = Gather(mark_embedding, marks)
    vectors = Add(word_vectors, mark_vectors)
    channels = Transpose(vectors)
    batch = Unsqueeze(channels, axis0)
    found = Conv<pads = [1, 1]>(batch, filters, filter_bias)
    peaks = GlobalMaxPool(found)
    flat_peaks = Reshape(peaks, flat)
    strongest = Relu(flat_peaks)
    length = Shape(marks)
    length_float = Cast<to = 1>(length)
    log_length = Log(length_float)
    size = Div(log_length, four)
    summary = Concat<axis = 0>(strongest, styles, size)
    hidden_product = MatMul(hidden_weight, summary)
    hidden_sum = Add(hidden_product, hidden_bias)
    hidden = Relu(hidden_sum)
    out_product = MatMul(out_weight, hidden)
    network = Add(out_product, out_bias)

    modern = MatMul(styles, modern_form)
    linear_column = Reshape(linear, column)
    network_column = Reshape(network, column)
    modern_column = Expand(modern, column)
    ones = Expand(one, column)
    signals = Concat<axis = 1>(linear_column, network_column, modern_column, ones)
}
"""


def _quantised(name: str, table: Floats) -> dict[str, np.ndarray]:
    scale = np.abs(table).max(axis=0) / 127
    return {f"{name}_table": np.round(table / scale).astype(np.int8), f"{name}_scale": scale}


def write_graph(linear: Linear, network: Network, path: Path) -> None:
    rows = np.hstack([linear.outcomes.reshape(len(linear.styles), -1), linear.styles])
    state = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    weights = {
        **_quantised("gram", rows[: -len(MARKS)]),
        "mark_table": rows[-len(MARKS) :],
        **_quantised("word", state["words.weight"]),
        "mark_embedding": state["marks.weight"],
        "filters": state["filters.weight"].reshape(FILTERS, SPAN, WIDTH).transpose(0, 2, 1),
        "filter_bias": state["filters.bias"],
        **{f"{layer}_{part}": state[f"{layer}.{part}"] for layer in ("hidden", "out") for part in ("weight", "bias")},
    }
    model = parser.parse_model(_GRAPH)
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)
