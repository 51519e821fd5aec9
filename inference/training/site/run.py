"""One run from end to end: the checks, the training, and a pack that carries its comparison."""

import json
import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from msgspec.structs import replace
from tokenizers import Tokenizer

from inference import pack, scheme
from inference.analysis import Document
from inference.encoder.tokens import tokenise
from inference.evaluation import stated_outcomes
from inference.training import TrainingError, calibration, corpora, encoders, fit, graphs, packing
from inference.training.cases import calibration as case_calibration
from inference.training.cases import corpus
from inference.training.network import Network
from inference.training.site import comparison, output, pretraining, split, tuning, words
from inference.training.triage import adapting
from inference.triage import Triager

FEWEST_TRAINING, FEWEST_HELD_OUT, FEWEST_SPANS = 20, 5, 50
# With fewer of the site's own spans than this, the curve of scores is fitted on the project's examples too.
ENOUGH_TO_CALIBRATE = 300
MOST_UNKNOWN = 0.2


@dataclass(frozen=True)
class Options:
    """`docs/reference/training.md` describes each. What is None follows from where training starts."""

    encoder: str | None = None
    epochs: float | None = None
    rate: float | None = None
    replay: float = tuning.REPLAY
    pretrain: float = 0
    new_words: int = 0
    seed: int = 1
    name: str = "site"


def train(
    documents: Sequence[Document],
    current: pack.Pack,
    out: Path,
    options: Options,
    device: str = "cpu",
    tell: Callable[[str], None] = print,
) -> pack.Pack:
    """`documents` come from `labels.prepared`. The same call goes on with a run that was stopped."""
    if device == "cuda" and not torch.cuda.is_available():
        raise TrainingError("PyTorch finds no CUDA GPU. Install its CUDA build and a driver, or use --device cpu.")
    with output.claimed(out) as work:
        settings, learned = asdict(options) | {"pack": current.name}, split.learned_by(current)
        documents = output.planned(work, settings, documents)
        if any(work.glob("*.pt")):
            tell("Going on with the unfinished run.")
        sides = split.split(documents, learned)
        spans = sum(len(document.get("entities", [])) for document in sides.training)
        if spans < FEWEST_SPANS and any("entities" in document for document in sides.training):
            tell(f"The {spans} labelled spans are left out: at least {FEWEST_SPANS} are needed to learn from.")
            sides.training[:] = map(_outcomes_alone, sides.training)
        _check(sides, options)
        tell(
            f"{split.count_cases(sides.training):,} cases to learn from, {split.count_cases(sides.calibration):,} "
            f"to calibrate on and {split.count_cases(sides.held_out):,} held out."
        )
        folder = work / "pack"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        extraction = bool(tuning.with_spans(sides.training))
        for name in current.untrained if extraction else current.manifest.checksums:
            shutil.copyfile(current.folder / name, folder / name)
        read = sides.training + (sides.unlabelled if options.pretrain or options.new_words else [])
        (folder / split.LEARNED).write_bytes(msgspec.json.encode(sorted(learned | split.fingerprints(read))))

        start = _start(current, read, options, tell) if extraction else None
        output.begin(work, settings, documents)
        if adapted := adapting.adapt(folder, sides.training, sides.calibration):
            tell(f"The fast outcome model was adapted for: {', '.join(adapted)}.")
        elif any(map(stated_outcomes, sides.training)):
            tell("The fast outcome model stays as it is: the labels are too few, or did not improve it.")
        record = current.manifest.training
        if options.encoder:  # it has nothing to forget, and may not know the other languages' words
            record = {"encoder": options.encoder, "languages": _languages(current, sides.training)}
        stage = settings | {"cases": split.count_cases(sides.training), "adapted": adapted}
        record = record | {"stages": [*(record.get("stages") or []), stage]}
        if start:
            languages = record.get("languages", scheme.LANGUAGES)
            _teach(*start, current, sides, read, languages, options, device, work)
            tell("Writing the pack and calibrating its scores.")
            made = _calibrated(packing.write(*start, folder, options.name, record), sides.calibration, languages)
        else:
            made = pack.Pack.seal(folder, replace(current.manifest, version=options.name, training=record))
        held_out = sides.held_out if extraction else [_outcomes_alone(document) for document in sides.held_out]
        compared = comparison.compare(current, made, held_out, extraction)
        return output.publish(pack.Pack.seal(folder, replace(made.manifest, comparison=compared)), out)


def _check(sides: split.Split, options: Options) -> None:
    training, held_out = split.count_cases(sides.training), split.count_cases(sides.held_out)
    if training < FEWEST_TRAINING or held_out < FEWEST_HELD_OUT:
        raise TrainingError(
            f"There are too few labelled cases: {training} to learn from and {held_out} to hold out, where "
            f"{FEWEST_TRAINING} and {FEWEST_HELD_OUT} are needed. About 50 in all are enough to start. Versions and "
            "duplicates count once, and a case that the current pack has learned from cannot be held out."
        )
    labelled = tuning.with_spans(sides.training)
    stated = list(map(stated_outcomes, sides.training))

    def is_taught(name: str) -> bool:
        return all(sum(each.get(name) is held for each in stated) >= adapting.FEWEST_EXAMPLES for held in (True, False))

    needed = f"at least {adapting.FEWEST_EXAMPLES} cases to learn from with it and as many without"
    if not labelled and not any(map(is_taught, scheme.OUTCOMES)):
        raise TrainingError(f"There are fewer than {FEWEST_SPANS} labelled spans, and no outcome has {needed}.")
    if (options.encoder or options.pretrain or options.new_words) and not labelled:
        raise TrainingError(
            "--encoder, --pretrain and --new-words change the encoder, which outcomes alone do not train. "
            "Add labelled spans."
        )


def _start(
    current: pack.Pack, read: list[Document], options: Options, tell: Callable[[str], None]
) -> tuple[Network, Tokenizer]:
    torch.manual_seed(options.seed)
    if options.encoder:
        network, tokenizer = encoders.load(options.encoder)
        tell("A pack on another encoder has no case model, and proposes each case span by span.")
    else:
        network, tokenizer = graphs.restore(current), Tokenizer.from_file(str(current.folder / pack.TOKENIZER))
    model = json.loads(tokenizer.to_str())["model"]
    unknown = model.get("unk_id", tokenizer.token_to_id(model.get("unk_token") or ""))
    ids = np.concatenate([tokenise(tokenizer, document["text"]).ids for document in read[:: 1 + len(read) // 500]])
    if (share := float(np.mean(ids == unknown)) if len(ids) else 1) > MOST_UNKNOWN:
        raise TrainingError(
            f"{f'The encoder {options.encoder}' if options.encoder else 'The pack'} cannot read these texts: it does "
            f"not know {share:.0%} of their tokens. Name an --encoder for their language."
        )
    if options.new_words:
        size, tokenizer = tokenizer.get_vocab_size(), words.extend(network, tokenizer, read, options.new_words)
        tell(f"{tokenizer.get_vocab_size() - size:,} words were added to the vocabulary.")
    return network, tokenizer


def _languages(current: pack.Pack, documents: Sequence[Document]) -> Collection[str]:
    sample = [document["text"] for document in documents[:: 1 + len(documents) // 500]]
    found = [triage.lang for triage in Triager(current.folder).assess(sample)]
    return [lang for lang in scheme.LANGUAGES if found.count(lang) > len(found) / 20] or scheme.LANGUAGES


def _teach(
    network: Network,
    tokenizer: Tokenizer,
    current: pack.Pack,
    sides: split.Split,
    read: list[Document],
    languages: Collection[str],
    options: Options,
    device: str,
    work: Path,
) -> None:
    # Wider encoders need smaller steps, and new heads need more of them.
    rate = (
        options.rate
        or (2.5e-4 if options.encoder else 1e-4) * (384 / max(network.encoder.config.hidden_size, 384)) ** 2
    )
    epochs = options.epochs or (10 if options.encoder else 4)
    if options.pretrain:
        tokens = round(options.pretrain * tuning.tokens_in(read, tokenizer))
        schedule = fit.Schedule(tokens, rate / 2, options.seed, device, work / "pretraining.pt")
        pretraining.pretrain(network, tokenizer, read, schedule)
    once = tuning.tokens_in(tuning.with_spans(sides.training), tokenizer)
    schedule = fit.Schedule(
        round(epochs * once / (1 - options.replay)), rate, options.seed, device, work / "training.pt"
    )
    tuning.fine_tune(network, tokenizer, sides.training, schedule, options.replay, languages, current)


def _calibrated(made: pack.Pack, documents: Sequence[Document], languages: Collection[str]) -> pack.Pack:
    """Confident must hold on the site's cases, and on the project's examples for the types that those do not mark."""
    labelled = tuning.with_spans(documents)
    site = calibration.judge(made, labelled)
    own = calibration.judge(made, [d for d in corpora.written("dev") if d["lang"] in languages][::2])
    fitted = site if len(site) >= ENOUGH_TO_CALIBRATE else np.concatenate([site, own])
    made = calibration.calibrate(made, fitted, [site, own] if labelled else [own])
    if not made.decides_cases:
        return made
    items = case_calibration.judge(made, [document for document in documents if "answer" in document]).items
    if len(items) < ENOUGH_TO_CALIBRATE:
        ours = [each for each in corpus.invented() if each["lang"] in languages and corpus.is_held_out(each)]
        items += case_calibration.judge(made, ours).items
    return case_calibration.calibrate(made, items)


def _outcomes_alone(document: Document) -> Document:
    return {key: value for key, value in document.items() if key not in ("entities", "answer")}
