"""Times the analysis against what the published systems need: python -m benchmarks.speed ../shared

The torch side is timed on every tenth report and scaled by its tokens. Speed does not depend on BERT-base's weights,
so they are random. It reads the text in its own tokens, whose list is downloaded.
`--outcomes-only` is so short that the median of five runs counts.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel

import resources
from app.io import jsonl
from inference import pack
from inference.analyser import Analyser
from inference.encoder.tokens import Ints, tokenise, windows
from inference.extraction import pairs
from inference.extraction.extractor import OVERLAP
from inference.runtime import CORES
from inference.scheme import TYPES


class Stopwatch:
    """A session that counts its processor time, in whatever thread."""

    def __init__(self, session: Any) -> None:
        self.session, self.runs = session, []

    def run(self, *arguments: object) -> Any:
        started = time.thread_time()
        outputs = self.session.run(*arguments)
        self.runs.append(time.thread_time() - started)
        return outputs


def command(name: str, corpus: Path, *options: str) -> float:
    with TemporaryDirectory() as folder:
        started = time.perf_counter()
        program = Path(sys.executable).with_name("caselight-cli")
        subprocess.run(
            [program, name, corpus, "-o", Path(folder, "out"), "--device", "cpu", *options],
            check=True,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""},  # an installed program's modules are compiled
            stderr=subprocess.DEVNULL,
        )
        return time.perf_counter() - started


def torch_pass(config: dict[str, Any], texts: Sequence[Ints], longest: int) -> float:
    """Seconds for all the texts, in unpadded windows with no overlap and with loading left out."""
    model, sample = AutoModel.from_config(AutoConfig.for_model(**config)).eval(), texts[::10]
    with torch.inference_mode():
        model(torch.tensor(sample[0][None, :longest]))
        started = time.perf_counter()
        for ids in sample:
            for window in windows(len(ids), 0, longest):
                model(torch.tensor(np.pad(ids[window.read], 1)[None]))
    return (time.perf_counter() - started) * sum(map(len, texts)) / sum(map(len, sample))


def inside(source: pack.Pack, texts: Sequence[str], tokenizer: Tokenizer) -> None:
    """In processor time, so that the parts add up. The models are loaded first."""
    with Analyser(source, "cpu") as analyser:
        list(analyser.analyse(texts[:1]))
        extractor, triage = analyser._extractor, analyser._triager._model
        clocks = [Stopwatch(each) for each in (extractor.encoder._cpu, extractor._links, triage._session)]
        extractor.encoder._cpu, extractor._links, triage._session = clocks
        wall, whole = time.perf_counter(), time.process_time()
        results = list(analyser.analyse(texts))
        wall, whole = time.perf_counter() - wall, time.process_time() - whole
    encoding, linking, triaging = (sum(clock.runs) for clock in clocks)
    print(f"{'Time outside ONNX Runtime':52} {1 - (encoding + linking + triaging) / whole:7.1%}")
    print(f"{'Time for which the cores were busy':52} {whole / wall / CORES:7.1%}")
    # One pass over the tokens from head to tail, at most a window, is the least that a pair would cost.
    read = per_pair = 0
    for text, result in zip(texts, results, strict=True):
        tokens = tokenise(tokenizer, text)
        read += sum(window.read.stop - window.read.start for window in windows(len(tokens), OVERLAP))
        spans = [entity for entity in result["entities"] if entity["type"] != "causality"]
        places = tokens.starts.searchsorted([entity["start"] for entity in spans])
        heads, tails = pairs.candidates(np.array([TYPES.index(entity["type"]) for entity in spans], np.int64))
        gaps = abs(places[heads] - places[tails]) + 1
        per_pair += gaps[gaps < 254].sum()
    ratio = per_pair * encoding / read / (encoding + linking)
    print(f"{'Relations in one pass, against a pass for each pair':52} {ratio:7.1f} times faster (by tokens read)")


def main(shared: Path) -> None:
    corpus, source = shared / "corpora/vaers_modern.dev.jsonl.gz", pack.Pack.open(resources.PACK)
    tokenizer = Tokenizer.from_file(str(source.folder / pack.TOKENIZER))
    texts = [document["text"] for document in jsonl.read(corpus)]
    ids = [found for text in texts if len(found := tokenise(tokenizer, text).ids)]
    print(f"{len(texts)} reports, {sum(map(len, ids)):,} tokens, {torch.get_num_threads()} threads")
    fast = statistics.median(command("analyse", corpus, "--outcomes-only") for _ in range(5))
    whole, proposing = command("analyse", corpus), command("propose", corpus)
    bert = Tokenizer.from_pretrained("google-bert/bert-base-uncased")
    bert_ids = [np.array(found) for text in texts if (found := bert.encode(text, add_special_tokens=False).ids)]
    base = torch_pass({"model_type": "bert"}, bert_ids, 510)
    same = torch_pass(source.manifest.encoder, ids, 254)
    for name, ours, theirs in (
        ("Whole analysis, against BERT-base", whole, base),
        ("With the case proposed, against BERT-base", proposing, base),
        ("Whole analysis, against the same encoder in torch", whole, same),
        ("--outcomes-only, against BERT-base", fast, base),
    ):
        print(f"{name:52} {theirs / ours:7.1f} times faster ({ours:.1f} s against {theirs:.1f} s)")
    inside(source, texts, tokenizer)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
