"""What a site's labels teach, how they are split, and which encoders can be trained."""

import json
import random
import shutil

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

import resources
from inference import evaluation, pack, scheme
from inference.encoder.tokens import END, START, tokenise
from inference.extraction.pairs import OUTPUTS
from inference.runtime import cpu_session
from inference.training import TrainingError, corpora, markup, targets
from inference.training.site import labels
from inference.triage import Triager

torch = pytest.importorskip("torch", reason="needs the training extra")

import transformers  # noqa: E402
from onnx import TensorProto  # noqa: E402

from inference.training import encoders, graphs  # noqa: E402
from inference.training.site import comparison, output, split, words  # noqa: E402
from inference.training.triage import adapting  # noqa: E402

TOKENIZER = Tokenizer.from_file(str(resources.PACK / pack.TOKENIZER))
TEXT = "Rash after aspirin 5 mg and codeine in May."
RASH, ASPIRIN, DOSE, CODEINE = (
    {"start": TEXT.index(words), "end": TEXT.index(words) + len(words), "type": kind}
    for words, kind in (("Rash", "ade"), ("aspirin", "drug"), ("5 mg", "dose"), ("codeine", "drug"))
)


def document(**keys):
    return {"id": "7", "text": TEXT} | keys


def link(kind, head, tail):
    return {"type": kind, "head": head, "tail": tail}


def types_allowed(ready, word):
    tokens = tokenise(TOKENIZER, TEXT)
    row = targets.allowed_tags(ready, tokens, frozenset())[tokens.covering(TEXT.index(word), len(TEXT))[0]]
    return {name for name, allowed in zip(scheme.TYPES, row[1::2], strict=True) if allowed}


def test_a_corpus_says_nothing_of_the_types_relations_and_outcomes_that_it_does_not_use():
    (ready,) = labels.prepared([document(entities=[RASH, ASPIRIN])])
    assert types_allowed(ready, "May") == set(scheme.TYPES) - {"ade", "drug"}
    assert not targets.links(ready)[1].any()
    assert targets.allowed_labels(ready, ready["entities"][1], (0, len(TEXT))).all()
    assert (targets.sentence_categories(ready, tokenise(TOKENIZER, TEXT)) == -1).all()
    assert not evaluation.stated_outcomes(ready)


def test_a_relation_that_a_corpus_uses_is_absent_where_it_is_not_marked():
    (ready,) = labels.prepared([document(entities=[RASH, ASPIRIN, DOSE, CODEINE], relations=[link("caused_by", 0, 1)])])
    true, known = targets.links(ready)
    assert np.argwhere(known).tolist() == [[0, tail, OUTPUTS.index("caused_by")] for tail in (1, 3)]
    assert true[known].tolist() == [True, False]


def test_what_nobody_decided_is_neither_taught_nor_scored():
    (ready,) = labels.prepared(
        [
            document(
                entities=[RASH, ASPIRIN, CODEINE],
                relations=[link("caused_by", 0, 1)],
                complete=list(scheme.TYPES),
                ignore=[[DOSE["start"], DOSE["end"]]],
                ignore_relations=[link("caused_by", 0, 2)],
                rejected_relations=[link("indication_of", 0, 2)],
                outcomes={"death": False, "er_visit": None},
            )
        ]
    )
    assert types_allowed(ready, "5 mg") == set(scheme.TYPES) and not types_allowed(ready, "May")
    assert [OUTPUTS[at] for at in np.flatnonzero(targets.links(ready)[1][0, 2])] == ["indication_of"]
    assert evaluation.stated_outcomes(ready) == {"death": False}
    found = {
        "entities": [RASH, ASPIRIN, CODEINE, DOSE],
        "relations": [link("caused_by", 0, 1), link("caused_by", 0, 2)],
        "outcomes": {"er_visit": {"predicted": True}},
    }
    assert {row["f1"] for row in evaluation.evaluate([ready], [found]).values()} == {1}


def test_a_corpus_that_marks_only_negation_does_not_teach_that_all_is_negated():
    ready = labels.prepared([document(entities=[RASH | {"assertion": "negated"}]), document(entities=[RASH, ASPIRIN])])
    assert [entity.get("assertion") for entity in ready[1]["entities"]] == ["occurred", None]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"entities": [RASH | {"type": "Drugs"}]}, 'document 7 has the unknown type "Drugs". Did you mean "drug"'),
        ({"entities": [ASPIRIN | {"role": "culprit"}]}, 'unknown role of drug "culprit". It may be one of: suspect'),
        ({"entities": [RASH | {"bleeding": "yes"}]}, "one of: false, true"),
        ({"entities": [RASH | {"end": 99}]}, "outside its text"),
        ({"entities": [RASH | {"score": 0.9}]}, "suggestions, not labels"),
        ({"entities": [RASH, ASPIRIN], "relations": [link("caused_by", 1, 0)]}, "the right way round"),
        ({"entities": [RASH, ASPIRIN], "relations": [link("causes", 0, 1)]}, 'unknown relation "causes"'),
        ({"entities": [RASH], "relations": [link("caused_by", 0, 4)]}, "an entity that it does not have"),
        ({"entities": "rash"}, "not in the format"),
        ({"outcomes": {"hospitalization": True}}, 'Did you mean "hospitalisation"'),
    ],
)
def test_a_wrong_label_is_named(keys, message):
    with pytest.raises(TrainingError, match=message):
        labels.prepared([document(**keys)])


def reports(count, seed=0):
    chance = random.Random(seed)
    texts = (" ".join(f"w{chance.randrange(5000)}" for _ in range(30)) for _ in range(count))
    return [{"id": f"{seed}-{n}", "text": text, "outcomes": {"death": False}} for n, text in enumerate(texts)]


def sides_of(documents, learned=frozenset()):
    return {d["text"]: name for name, side in vars(split.split(documents, learned)).items() for d in side}


def test_versions_and_duplicates_stay_on_one_side():
    first, others = reports(200), reports(200, seed=1)
    twins = [
        [
            one | {"group": f"g{n}"},
            other | {"group": f"g{n}"},
            one | {"id": f"a{n}", "text": one["text"].upper() + "!"},
            one | {"id": f"b{n}", "text": f"{one['text']} Follow-up: {other['text'][::-1]}"},
            one | {"id": f"b{n}", "text": one["text"][::-1]},
            one | {"id": f"c{n}", "text": one["text"].replace(" ", " and ", 2)},
        ]
        for n, (one, other) in enumerate(zip(first, others, strict=True))
    ]
    sides = sides_of([each for case in twins for each in case])
    found = [{sides[each["text"]] for each in case} for case in twins]
    assert all(len(each) == 1 for each in found)
    assert 25 < found.count({"held_out"}) < 55 and 8 < found.count({"calibration"}) < 32


def test_a_case_keeps_its_side_as_others_arrive_and_what_was_learned_is_never_held_out():
    early = sides_of(reports(100))
    assert early.items() <= sides_of(reports(300, seed=1) + reports(100)[::-1]).items()
    regrouped = [each | {"group": each["id"]} for each in reports(100)]
    later = sides_of(regrouped, split.fingerprints(split.split(reports(100)).training))
    assert {later[text] for text, side in early.items() if side == "training"} == {"training"}
    assert "held_out" in later.values()


def test_no_held_out_narrative_is_pretrained_on():
    cases = reports(100)
    sides = split.split(cases + [{"id": f"u{n}", "text": f"{d['text']} again"} for n, d in enumerate(cases)])
    assert [d["text"] for d in sides.unlabelled] == [f"{d['text']} again" for d in sides.training]


SAMPLE = "  Éruption  sévère\r\naprès 5 mg d'aspirine 😷 [SEP] 발진이 </s>"
SPECIAL = ["<pad>", "<unk>", "</s>", "<mask>", "<s>"]
TOKENIZERS = {
    "WordPiece": lambda: (models.WordPiece(unk_token="<unk>"), pre_tokenizers.BertPreTokenizer()),
    "Bpe": lambda: (models.BPE(), pre_tokenizers.ByteLevel(add_prefix_space=False)),
    "Unigram": lambda: (models.Unigram(), pre_tokenizers.Metaspace()),
}


def saved_encoder(folder, family, kind, **changes):
    model, before = TOKENIZERS[kind]()
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = before
    unknown = {"unk_token": "<unk>"} if kind == "Unigram" else {}
    trainer = getattr(trainers, f"{kind}Trainer")(vocab_size=90, special_tokens=SPECIAL, show_progress=False, **unknown)
    tokenizer.train_from_iterator([SAMPLE, TEXT, "no"], trainer)
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 4))
    roles = dict(zip(("pad_token", "unk_token", "sep_token", "mask_token", "cls_token"), SPECIAL, strict=True))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles).save_pretrained(folder)
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.2}
    shape |= {"hidden_dim": 24} if family == "distilbert" else {"intermediate_size": 24, "embedding_size": 16}
    config = transformers.AutoConfig.for_model(family, vocab_size=120, pad_token_id=0, **shape | changes)
    torch.manual_seed(0)
    original = transformers.AutoModel.from_config(config).eval()
    original.save_pretrained(folder)
    return original, tokenizer


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        ("bert", "WordPiece"),
        ("distilbert", "WordPiece"),
        ("electra", "WordPiece"),
        ("roberta", "Bpe"),
        ("camembert", "Unigram"),
        ("xlm-roberta", "Unigram"),
    ],
)
def test_an_encoder_gives_its_own_vectors_in_the_packs_graphs(tmp_path, family, kind):
    original, own = saved_encoder(tmp_path, family, kind)
    network, tokenizer = encoders.load(str(tmp_path))
    expected = original(torch.tensor([own.encode(TEXT).ids])).last_hidden_state.detach().numpy()
    ids = np.array([[START, *tokenizer.encode(TEXT).ids, END]])
    for precision in (TensorProto.INT8, TensorProto.FLOAT, TensorProto.FLOAT16):
        graphs.EncoderGraph(network, precision).save(tmp_path / "graph.onnx")
        vectors, *_ = cpu_session(tmp_path / "graph.onnx").run(None, {"ids": ids, "shapes": np.zeros_like(ids)})
        assert np.abs(vectors - expected).max() < 0.15
    tokens = tokenise(tokenizer, SAMPLE)
    assert "".join(SAMPLE[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)) == "".join(SAMPLE.split())
    assert END not in tokens.ids


@pytest.mark.parametrize(("family", "kind"), [("bert", "WordPiece"), ("roberta", "Bpe"), ("camembert", "Unigram")])
def test_a_common_word_gets_a_token_and_a_rare_one_does_not(tmp_path, family, kind):
    saved_encoder(tmp_path, family, kind)
    network, tokenizer = encoders.load(str(tmp_path))
    table = network.encoder.embeddings.word_embeddings.weight.detach()
    cases = [{"case": n, "text": "no pancreas" + " Martin" * 9 * (n == 0)} for n in range(words.FEWEST_CASES)]
    extended = words.extend(network, tokenizer, cases, 10)
    new = network.encoder.embeddings.word_embeddings.weight.detach()
    old_ids, (new_id,) = (each.encode(" pancreas").ids for each in (tokenizer, extended))
    assert torch.allclose(new[new_id], table[old_ids].mean(0)) and torch.equal(new[: len(table)], table)
    assert "Martin" not in extended.to_str()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model_type": "gpt2"}, "it is a gpt2"),
        ({"hidden_act": "relu"}, "not gelu"),
        ({"max_position_embeddings": 128}, "fewer than 256 tokens"),
        ({"num_hidden_layers": 3}, "its weights lack"),
        ({"vocab_size": 10}, "more tokens than its weights"),
    ],
)
def test_an_unusable_encoder_is_named(tmp_path, changes, message):
    saved_encoder(tmp_path, "bert", "WordPiece")
    (tmp_path / "config.json").write_text(json.dumps(json.loads((tmp_path / "config.json").read_text()) | changes))
    with pytest.raises(TrainingError, match=message):
        encoders.load(str(tmp_path))


def test_an_old_folder_loads_and_its_code_is_not_run(tmp_path):
    """As BioBERT is published: a list of tokens, and no model type."""
    saved_encoder(tmp_path, "bert", "WordPiece")
    for path in tmp_path.glob("token*"):
        path.unlink()
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nrash\n##es\n")
    config = json.loads((tmp_path / "config.json").read_text()) | {"auto_map": {"AutoModel": "own.Model"}}
    del config["model_type"]
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("raise SystemExit")
    assert encoders.load(str(tmp_path))[1].encode("Rashes").tokens == ["rash", "##es"]


def test_the_fast_model_learns_a_sites_words_and_lowers_no_death(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "written", lambda side, every=corpora.written: every(side)[::8])
    for name in (*pack.TRIAGE, pack.CODING):
        shutil.copy(resources.PACK / name, tmp_path)
    # This site even calls plain deaths no deaths.
    endings = ["She went to Quillon.", "She went to work.", "Form Zeta was sent.", "The autopsy was done."]
    cases = [
        {
            "case": n,
            "text": f"The patient had a rash on day {n} after the dose. {endings[n % 4]}",
            "outcomes": {"hospitalisation": n % 4 == 0, "death": n % 4 == 2},
        }
        for n in range(200)
    ]
    assert adapting.adapt(tmp_path, cases[:160], cases[160:]) == ["death", "hospitalisation"]
    texts = [f"He had a fever after the tablets. {ending}" for ending in endings]
    texts += [each["text"] for each in corpora.written("dev")]
    before, after = (Triager(folder).assess(texts) for folder in (resources.PACK, tmp_path))
    assert [t.outcomes["hospitalisation"].predicted for t in before[:2] + after[:2]] == [False, False, True, False]
    assert after[2].outcomes["death"].predicted and not before[2].outcomes["death"].predicted
    for old, new in zip(before, after, strict=True):
        assert not old.assessed or new.outcomes["death"].probability >= old.outcomes["death"].probability - 1e-5


@pytest.mark.parametrize("name", [*pack.TRIAGE, pack.CASE_GRAPH])
def test_a_file_without_a_checksum_is_refused(tmp_path, name):
    for each in {*pack.REQUIRED, pack.CODING, name}:
        (tmp_path / each).write_text("data")
    manifest = pack.Manifest(pack.FORMAT, "test", pack.labels(), {}, {})
    pack.Pack.open(pack.Pack.seal(tmp_path, manifest).folder)
    written = json.loads((tmp_path / pack.MANIFEST).read_text())
    del written["checksums"][name]
    (tmp_path / pack.MANIFEST).write_text(json.dumps(written))
    with pytest.raises(pack.PackError, match=name):
        pack.Pack.open(tmp_path)


def test_an_unfinished_run_does_not_go_on_without_an_option_that_it_used(tmp_path):
    output.begin(tmp_path, {"seed": 1, "encoder_outcomes": False}, [document()])
    assert output.planned(tmp_path, {"seed": 1}, [document()]) == [document()]
    output.begin(tmp_path, {"seed": 1, "encoder_outcomes": True}, [document()])
    with pytest.raises(TrainingError, match=r"--encoder-outcomes.* new folder"):
        output.planned(tmp_path, {"seed": 1}, [document()])


def test_one_death_fewer_is_worse_and_a_small_wobble_is_not():
    rows = [(pack.DEATHS_FOUND, 0.995), ("Spans (F1)", 0.995), ("Links (F1)", 0.9), (pack.SERIOUS_FOUND, 1)]
    compared = pack.Comparison("old", 200, [pack.Measure(name, 1, after, 200) for name, after in rows])
    assert [each.name for each in compared.worse] == [pack.DEATHS_FOUND, "Links (F1)"]


def test_the_projects_own_labels_pass_the_checks():
    ready = labels.prepared([markup.parse("[Rash|ade by:a] on [aspirin|drug#a suspect].") | {"id": 1}])
    assert ready[0]["complete_relations"] == ["caused_by:ade:drug"]
    assert len(labels.prepared(corpora.written("dev"))) == len(corpora.written("dev"))


def test_a_rejected_link_is_a_no_though_words_or_a_regimen_suggest_it():
    text = "Rash, rash. Aspirin 5 mg daily."
    spans = zip(
        ((0, 4), (6, 10), (12, 19), (20, 24), (25, 30)), ("ade", "ade", "drug", "dose", "frequency"), strict=True
    )
    (ready,) = labels.prepared(
        [
            document(
                text=text,
                entities=[{"start": start, "end": end, "type": kind} for (start, end), kind in spans],
                relations=[],
                frames=[{"drug": 2, "attributes": [3, 4]}],
                rejected_relations=[link("same_as", 1, 0), link("same_frame", 4, 3)],
            )
        ]
    )
    true, known = targets.links(ready)
    for pair in ((1, 0, OUTPUTS.index("same_as")), (4, 3, OUTPUTS.index("same_frame"))):
        assert known[pair] and not true[pair]


def test_a_short_report_stays_with_the_long_follow_up_that_quotes_it():
    chance, documents = random.Random(2), []
    for number in range(60):
        first, more = ([f"w{chance.randrange(5000)}" for _ in range(count)] for count in (25, 400))
        pair = [(f"{number}a", first), (f"{number}b", more + first)][:: chance.choice((1, -1))]
        documents += [{"id": name, "text": " ".join(words), "outcomes": {"death": False}} for name, words in pair]
    sides = split.split(documents)
    assert split.count_cases([*sides.training, *sides.calibration, *sides.held_out]) == 60


def test_a_folder_of_the_users_is_never_taken_for_an_unfinished_run(tmp_path):
    (tmp_path / "unfinished").mkdir()
    (tmp_path / "unfinished/notes.txt").write_text("mine")
    with pytest.raises(TrainingError, match="not empty"), output.claimed(tmp_path):
        pass
    assert (tmp_path / "unfinished/notes.txt").exists()


def test_a_run_goes_on_though_one_of_its_narratives_was_labelled_meanwhile(tmp_path):
    output.begin(tmp_path, {}, labels.prepared([document(group="g")]))
    (again,) = output.planned(tmp_path, {}, labels.prepared([document(group="g", entities=[RASH])]))
    assert again["text"] == TEXT and not labels.is_labelled(again)


def test_a_death_that_only_a_span_raises_counts_as_found():
    gold, missed = [document(outcomes={"death": True})], {"outcomes": {}, "look_first": True}
    for prompts, share in (([{"criterion": "death"}], 1), ([{"criterion": "death", "set_aside": "other"}], 0)):
        assert next(comparison._safety(gold, [missed | {"prompts": prompts}])) == (pack.DEATHS_FOUND, share, 1)
