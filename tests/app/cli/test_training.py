"""The whole path, with an encoder that is tiny and starts out random."""

import json
import random
import re
import string
import sys
from contextlib import suppress
from functools import cache

import pytest

import resources
from app.errors import UserError
from app.io import jsonl
from app.operations import packs, training_steps
from app.review.verbs import criteria, spans, status
from app.store import schema_version
from inference import pack
from inference.analyser import Analyser
from inference.training import TrainingError, corpora, markup

torch = pytest.importorskip("torch", reason="needs the training extra")

import transformers  # noqa: E402

from inference.training import fit  # noqa: E402
from inference.training.cases import corpus  # noqa: E402
from inference.training.site import labels, output, split  # noqa: E402
from inference.training.site import run as runs  # noqa: E402

SENTENCE = "the patient was seen by a nurse at home on monday and then we called her son again with more news"
FILLER = SENTENCE.split()
DRUGS = ("aspirin", "warfarin", "codeine")


def marked(chance, word="tuesday", admitted=False):
    """At this site a weekday names a reaction, and Quillon is the hospital. The bundled pack knows neither."""
    before, after = (" ".join(chance.choices(FILLER, k=chance.randint(3, 12))) for _ in range(2))
    event = f"[{word}|ade by:d] after [{chance.choice(DRUGS)}|drug#d suspect]"
    return f"{before} {event} {after}{' at quillon' * admitted}."


def cases(count, word="tuesday"):
    chance = random.Random(word)
    return [
        {"id": f"{word}{n}", **markup.parse(marked(chance, word, n % 3 == 0))}
        | {"outcomes": {"death": False, "hospitalisation": n % 3 == 0, "er_visit": False}}
        for n in range(count)
    ]


@pytest.fixture(scope="module", autouse=True)
def few_built_in_examples():
    every = corpora.written
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpora, "written", cache(lambda side: every(side)[::25]))
        yield


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder, letters = tmp_path_factory.mktemp("encoder"), string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *FILLER, *DRUGS, "after", "tuesday", *letters, *".,"]
    (folder / "vocab.txt").write_text("\n".join(dict.fromkeys(pieces + [f"##{each}" for each in letters])))
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=120, **shape)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def first(encoder, tmp_path_factory):
    options = runs.Options(str(encoder), epochs=30, rate=3e-3, replay=0.1)
    out = tmp_path_factory.mktemp("first") / "pack"
    return runs.train(labels.prepared(cases(150)), pack.Pack.open(resources.PACK), out, options)


def found(source, text):
    with Analyser(source, "cpu") as analyser:
        (result,) = analyser.analyse([text])
    return {text[e["start"] : e["end"]]: e["type"] for e in result["entities"]}, result


def test_a_new_encoder_learns_what_the_bundled_pack_did_not_know(first, analyser):
    compared = first.manifest.comparison
    measures = {each.name: each for each in compared.measures}
    assert compared.against == analyser.pack.name and 15 < compared.cases < 45
    for name in ("Reactions (F1)", "Links (F1)"):
        assert measures[name].before < 0.7 and measures[name].after > 0.95
    assert measures["Built-in examples: English spans (F1)"] in compared.worse
    kinds, result = found(
        first, "we called her son at home tuesday after codeine and then a nurse was seen at quillon."
    )
    assert kinds == {"tuesday": "ade", "codeine": "drug"} and result["outcomes"]["hospitalisation"]["predicted"]


def test_the_pack_is_private_and_holds_no_narrative_or_checkpoint(first):
    files = list(first.folder.iterdir())
    assert {path.name for path in files} == {*pack.REQUIRED, pack.CODING, pack.MANIFEST, split.LEARNED}
    assert sys.platform == "win32" or not any(path.stat().st_mode & 0o077 for path in (first.folder, *files))
    everything = b"".join(path.read_bytes() for path in files)
    assert not any(case["text"][:30].encode() in everything for case in cases(150))


def test_a_stopped_run_goes_on_to_the_same_pack(first, tmp_path, monkeypatch):
    given = labels.prepared(cases(100, "friday")) + [{"id": n, "text": f"Nurse {n} saw friday."} for n in range(20)]
    options = runs.Options(epochs=14, rate=6e-3, replay=0.1, pretrain=3, new_words=5)
    steps, stops, encode = [], [], fit.encode

    def stopping(network, batch):
        steps.append(len(batch))
        if len(steps) in stops:
            raise KeyboardInterrupt
        return encode(network, batch)

    monkeypatch.setattr(fit, "encode", stopping)
    whole = runs.train(given, first, tmp_path / "whole", options)
    text = "we called her son at home friday after codeine and then a nurse was seen at quillon."
    kinds, _ = found(whole, text)
    assert "friday" not in found(first, text)[0] and kinds["friday"] == "ade"
    assert '"friday"' in (whole.folder / pack.TOKENIZER).read_text()

    uninterrupted = len(steps)
    steps.clear()
    stops += [3, 20]  # in pretraining, and in training
    monkeypatch.setattr(fit, "SAVE_EVERY", 0)
    out = tmp_path / "stopped"
    for saved in ("pretraining.pt", "training.pt"):
        with pytest.raises(KeyboardInterrupt):
            runs.train(given, first, out, options)
        assert (out / output.UNFINISHED / saved).exists() and not (out / pack.MANIFEST).exists()
    with pytest.raises(TrainingError, match="unfinished run with another --epochs"):
        runs.train(given, first, out, runs.Options())
    with pytest.raises(TrainingError, match="cases that have changed"):
        runs.train(given[1:], first, out, options)
    monkeypatch.setattr(fit, "SAVE_EVERY", 60)
    later = labels.prepared(cases(5, "sunday"))
    assert runs.train(given + later, first, out, options).manifest == whole.manifest
    assert len(steps) == uninterrupted + 2  # only the two broken steps were done again


def test_the_seed_decides_the_weights(first):
    def weights(seed):
        network, tokenizer = runs._start(first, given, runs.Options(seed=seed), print)
        runs.tuning.fine_tune(network, tokenizer, given, fit.Schedule(2 * fit.BATCH, 1e-3, seed))
        return network.words.weight

    given = labels.prepared(cases(30))
    assert torch.equal(weights(1), weights(1)) and not torch.equal(weights(1), weights(2))


def test_the_command_learns_from_a_workspace_and_a_file(run, first, workspace, suggested, tmp_path):
    packs.install(workspace, first)
    chance = random.Random(1)
    for number in range(4):
        review = suggested(marked(chance), id=f"R{number}")
        if number:
            review = workspace.apply(review, spans.accept_confident(review, 0))
            review = workspace.apply(review, criteria.decide(review, dict.fromkeys(review.criteria)), "A reason")
            workspace.apply(review, status.sign_off(review, workspace.reviewer), "A reason")
    jsonl.write(tmp_path / "more.jsonl.gz", cases(60, "friday"))
    arguments = ("-w", workspace.folder, "-o", tmp_path / "pack", "--epochs", 1, "--pretrain", 1, "--name", "ward")
    code, out, errors = run("train", tmp_path / "more.jsonl.gz", *arguments)
    assert code == 0 and f"Against {first.name}" in out and "The pack ward+" in out
    assert sum(int(word) for word in errors.partition(" held out")[0].split() if word.isdigit()) == 63
    assert split.learned_by(pack.Pack.open(tmp_path / "pack")) > split.learned_by(first)


def test_signed_cases_teach_the_case_model_too(run, workspace, analysed, tmp_path, analyser, monkeypatch):
    every = corpus.invented()
    monkeypatch.setattr(corpus, "invented", lambda: every[::10])
    for number, report in enumerate([each for each in every if each["lang"] == "en"][1:121:2]):
        review = analysed(report["text"][:300], "2024-01-02", f"S{number}")
        review = workspace.apply(review, spans.accept_items(review, review.open_items))
        review = workspace.apply(review, criteria.decide(review, dict.fromkeys(review.criteria)), "A reason")
        with suppress(UserError):  # a death cannot be signed off as not serious
            workspace.apply(review, status.sign_off(review, workspace.reviewer), "A reason")
    code, _, errors = run("train", "-w", workspace.folder, "-o", tmp_path / "pack", "--epochs", 1)
    assert code == 0, errors
    made = pack.Pack.open(tmp_path / "pack")
    assert made.manifest.checksums[pack.CASE_GRAPH] != analyser.pack.manifest.checksums[pack.CASE_GRAPH]
    (items,) = [each for each in made.manifest.comparison.measures if each.name.startswith("Items")]
    # The cases were signed as they were proposed, so both packs should nearly repeat them.
    assert min(items.before, items.after) > 0.8


def test_outcomes_alone_leave_the_encoder_as_it_is(run, tmp_path, analyser):
    jsonl.write(tmp_path / "in.jsonl", ({k: case[k] for k in ("id", "text", "outcomes")} for case in cases(120)))
    assert run("train", tmp_path / "in.jsonl", "-o", tmp_path / "pack")[0] == 0
    old, new = analyser.pack.manifest, pack.Pack.open(tmp_path / "pack").manifest
    changed = {name for name in old.checksums if old.checksums[name] != new.checksums[name]}
    assert changed == {pack.TRIAGE_GRAPH, pack.TRIAGE_VOCABULARY} and new.confident == old.confident


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (cases(12), (), "too few labelled cases"),
        (
            [case | {"outcomes": {}, "entities": case["entities"][:1], "relations": []} for case in cases(55)],
            (),
            "fewer than 50",
        ),
        (cases(1), ("--complete", "ade, drugs"), 'Did you mean "drug"'),
        (cases(1) * 80, (), "duplicates count once"),
        (
            [cases(1)[0] | {"outcomes": {"dead": True}}],
            (),
            'in.jsonl: document tuesday0 has the unknown outcome "dead"',
        ),
        (cases(60), ("--encoder", "./nowhere"), "not a folder with a config.json"),
        (
            [c | {"text": "".join(chr(0x4E00 + ord(x)) if x > " " else x for x in c["text"])} for c in cases(60)],
            (),
            "cannot read",
        ),
    ],
)
def test_a_run_that_cannot_work_says_why_and_leaves_nothing(run, tmp_path, given, options, message):
    jsonl.write(tmp_path / "in.jsonl", given)
    code, _, errors = run("train", tmp_path / "in.jsonl", "-o", tmp_path / "pack", *options)
    assert code and message in errors and not (tmp_path / "pack").exists()


def test_a_folder_in_use_and_a_missing_extra_are_named(run, tmp_path, monkeypatch):
    source = tmp_path / "in.jsonl"
    source.write_text(json.dumps(cases(1)[0]))
    for out, message in ((tmp_path, "is not empty"), (source, "is a file"), (resources.PACK, "holds a pack already")):
        assert message in run("train", source, "-o", out)[2]
    with output.claimed(tmp_path / "pack"):
        assert "Another run is writing" in run("train", source, "-o", tmp_path / "pack")[2]
    monkeypatch.setattr(training_steps, "EXTRA", ("no_such_package",))
    assert re.search(r"-m pip install .?caselight\[training\]", run("train", source, "-o", tmp_path / "pack")[2])
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    errors = run("train", "-w", "postgresql://ana:secret@server/cases", "-o", tmp_path / "pack")[2]
    assert "training kit" in errors and "caselight-train -w postgresql://server/cases -o" in errors


def test_training_never_upgrades_a_workspace(run, workspace, tmp_path, monkeypatch):
    with monkeypatch.context() as newer_release:
        newer_release.setattr(schema_version, "CURRENT", "9999")
        code, _, errors = run("train", "-w", workspace.folder, "-o", tmp_path / "pack")
    assert code and "saved by an older Caselight, and was left as it is" in errors
    assert not workspace.database.backups.all()
