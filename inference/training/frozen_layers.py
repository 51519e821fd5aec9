"""The encoder's lower layers while only its top ones train: they run as in analysis, and once for each window."""

from functools import cache

import numpy as np
import torch
from onnx import TensorProto
from torch import Tensor

from inference.encoder.tokens import Ints
from inference.runtime import cpu_session
from inference.training.graphs import EncoderGraph
from inference.training.network import Network


def freeze_below(network: Network, trained: int) -> None:
    """Leaves so many layers at the top to train. What the others give is kept in memory, at 1.5 kB a token."""
    count = max(len(network.encoder.encoder.layer) - trained, network.early_layers)
    session = cpu_session(EncoderGraph(network, TensorProto.INT8, count).model().SerializeToString())

    @cache
    def window(tokens: bytes) -> np.typing.NDArray[np.float16]:
        ids, shapes = np.frombuffer(tokens, np.int64).reshape(2, 1, -1)
        return np.concatenate(session.run(["vectors", "early"], {"ids": ids, "shapes": shapes}), dtype=np.float16)

    def run(ids: Tensor, shapes: Tensor, lengths: list[int]) -> Tensor:
        both: Ints = torch.stack([ids, shapes]).cpu().numpy()
        parts = [window(part.tobytes()) for part in np.split(both, np.cumsum(lengths)[:-1], 1)]
        return torch.from_numpy(np.concatenate(parts, 1)).to(ids.device).float()

    network.frozen = count, run
