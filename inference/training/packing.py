"""Turns a trained network into a sealed pack."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from inference import pack
from inference.training import graphs
from inference.training.network import Network

# Chosen on dev. Every other decision is made at even odds.
THRESHOLDS = {
    "span": 0.35,
    "drug_attribute": 0.5,
    "split": 4,
    "causality": 0.75,
    "attribute_of": 0.6,
    "caused_by": 0.85,
    "dated": 0.35,
    "same_frame": 0.65,
}
_SHAPE = (
    "model_type",
    "vocab_size",
    "type_vocab_size",
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "max_position_embeddings",
    "layer_norm_eps",
    "hidden_act",
    "pad_token_id",
)


def write(network: Network, tokenizer: Tokenizer, folder: Path, version: str, training: dict[str, Any]) -> pack.Pack:
    """Its scores are not calibrated yet, so it calls nothing confident."""
    folder.mkdir(parents=True, exist_ok=True)
    graphs.export(network, folder)
    tokenizer.save(str(folder / pack.TOKENIZER), pretty=False)
    encoder = {name: getattr(network.encoder.config, name) for name in _SHAPE}
    return pack.Pack.seal(
        folder, pack.Manifest(pack.FORMAT, version, pack.labels(), encoder, training, THRESHOLDS, confident=1.01)
    )
