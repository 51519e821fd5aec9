"""The F1 lost to 8 bits: python -m benchmarks.rounding ../shared [CHECKPOINT]

The shipped graph rounds weights and activations. The float graph has the same rounded weights. CHECKPOINT, the
`--unrounded` file of the pack's training, rounds nothing. The scores are those of the corpora's own `score.py`.
"""

import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

import resources
from inference import pack
from inference.analyser import Analyser
from inference.runtime import cpu_session
from inference.training import corpora, graphs

CORPORA = ("fda_vaers", "maccrobat", "phee", "quaero", "e3c_french", "korean")
MEASURES = ("entity ALL", "strict ALL", "relation ALL")
FOLDS = 10


class InTorch:
    """Stands in for an ONNX Runtime session."""

    def __init__(self, forward: Callable[..., tuple[torch.Tensor, ...]]) -> None:
        self._forward = forward

    def run(self, _: None, inputs: dict[str, Any]) -> list[Any]:
        with torch.inference_mode():
            return [out.numpy() for out in self._forward(**{key: torch.tensor(each) for key, each in inputs.items()})]


def unrounded(source: pack.Pack, checkpoint: Path) -> tuple[InTorch, InTorch]:
    network = graphs.restore(source).eval()
    state = torch.load(checkpoint, weights_only=True)
    for name, shipped in network.state_dict().items():
        half_step = state[name].abs().max() / graphs.WEIGHT_RANGE / 2
        # The pack keeps only the positions of one window.
        if "position" not in name and (shipped - state[name]).abs().max() > 1.001 * half_step:
            sys.exit(f"The pack was not made from {checkpoint}: {name} differs by more than rounding.")
    network.load_state_dict(state)

    def encode(ids: torch.Tensor, shapes: torch.Tensor) -> tuple[torch.Tensor, ...]:
        vectors = network.encode(ids[0], shapes[0], [ids.shape[1]])[0][None]
        return vectors, network.words(vectors)

    return InTorch(encode), InTorch(network.links)


def main(shared: Path, checkpoint: Path | None) -> None:
    source, score = pack.Pack.open(resources.PACK), runpy.run_path(str(shared / "tools/score.py"))["score"]
    gold = [each | {"id": f"{name} {each['id']}"} for name in CORPORA for each in corpora.public(shared, f"{name}.dev")]
    print(f"{len(gold):,} texts, {sum(len(each['text']) for each in gold):,} characters")
    print(f"{'F1':32}", *(f"{name:>17}" for name in MEASURES))
    torch.set_num_threads(1)

    def f1(documents: list[dict[str, Any]], found: list[dict[str, Any]]) -> np.ndarray:
        scores = score(documents, found)
        return np.array([scores[name]["f1"] if name in scores else np.nan for name in MEASURES])

    with Analyser(source, "cpu") as analyser:
        extractor, shipped = analyser._extractor, None
        variants = {
            "8 bits": (extractor.encoder._cpu, extractor._links),
            "float graph": (cpu_session(source.folder / pack.FLOAT_ENCODER), extractor._links),
            **({"checkpoint": unrounded(source, checkpoint)} if checkpoint else {}),
        }
        for variant, sessions in variants.items():
            extractor.encoder._cpu, extractor._links = sessions
            results = analyser.analyse(each["text"] for each in gold)
            found = [result | {"id": each["id"]} for each, result in zip(gold, results, strict=True)]
            for name in (*CORPORA, ""):
                figures = f1([each for each in gold if each["id"].startswith(name)], found)
                print(f"{variant + ', ' + (name or 'all'):32}", *(f"{each:17.4f}" for each in figures), flush=True)
            table = np.array([figures, *(f1(gold[fold::FOLDS], found) for fold in range(FOLDS))])
            if shipped is None:
                shipped = table
            else:
                lost = table - shipped
                errors = lost[1:].std(0, ddof=1) / FOLDS**0.5
                pairs = (f"{loss:8.4f} ± {error:.4f}" for loss, error in zip(lost[0], errors, strict=True))
                print(f"{'Lost, and its standard error':32}", *pairs, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
