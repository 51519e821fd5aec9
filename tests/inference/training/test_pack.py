import shutil
from itertools import islice

import pytest
from tokenizers import Tokenizer

import resources
from inference import pack
from inference.analyser import Analyser
from inference.training import corpora

pytest.importorskip("torch", reason="needs the training extra")
TEXT = "She was admitted with melena while on warfarin 5 mg daily."


def test_the_bundled_pack_stays_under_55_mb():
    assert sum(path.stat().st_size for path in resources.PACK.iterdir()) < 55_000_000


def test_no_dev_report_is_trained_on():
    assert not {d["text"] for d in corpora.written("train")} & {d["text"] for d in corpora.written("dev")}


def test_training_goes_on_from_the_shipped_pack(shared, tmp_path, analyser):
    from inference.training import __main__ as rebuild
    from inference.training import fit, graphs, packing

    shipped, tokenizer = analyser.pack, Tokenizer.from_file(str(resources.PACK / pack.TOKENIZER))
    network = graphs.restore(shipped)
    fit.fit(network, rebuild.stream(shared, {"written": 1, "phee": 1}, tokenizer, 1), fit.Schedule(2 * fit.BATCH, 1e-5))
    for name in shipped.untrained:
        shutil.copy(shipped.folder / name, tmp_path)
    made = packing.write(network, tokenizer, tmp_path, "test", {})
    assert made.manifest.checksums[pack.ENCODER_WEIGHTS] != shipped.manifest.checksums[pack.ENCODER_WEIGHTS]
    with Analyser(pack.Pack.open(made.folder), "cpu") as trained:
        old, new = (
            [(e.start, e.end, e.type) for e in next(each.extract([TEXT])).entities] for each in (analyser, trained)
        )
    assert old == new != []


def test_a_narrowed_encoder_trains_its_top_layer_alone_and_finds_the_same(shared, tmp_path, analyser):
    from inference.training import __main__ as rebuild
    from inference.training import fit, frozen_layers, graphs, packing, pruning

    shipped, tokenizer = analyser.pack, Tokenizer.from_file(str(resources.PACK / pack.TOKENIZER))
    network, width = graphs.restore(shipped), shipped.manifest.encoder["intermediate_size"] - 16
    stream = rebuild.stream(shared, {"written": 1}, tokenizer, 1)
    pruning.narrow(network, list(islice(stream, 30)), width)
    before = [layer.output.dense.weight.clone() for layer in network.encoder.encoder.layer]
    frozen_layers.freeze_below(network, 1)
    fit.fit(network, stream, fit.Schedule(2 * fit.BATCH, 1e-5))
    after = (layer.output.dense.weight for layer in network.encoder.encoder.layer)
    assert [old.equal(new) for old, new in zip(before, after, strict=True)] == [True] * (len(before) - 1) + [False]
    for name in shipped.untrained:
        shutil.copy(shipped.folder / name, tmp_path)
    made = packing.write(network, tokenizer, tmp_path, "test", {})
    assert made.manifest.encoder["intermediate_size"] == width
    with Analyser(made, "cpu") as narrowed:
        found = {(entity.words(TEXT), entity.type) for entity in next(narrowed.extract([TEXT])).entities}
    assert {("melena", "ade"), ("warfarin", "drug"), ("5 mg", "dose")} <= found


def test_new_words_shorten_the_input_and_only_their_rows_are_trained(analyser):
    from inference.training import distillation, graphs
    from inference.training.site import words

    network, tokenizer = graphs.restore(analyser.pack), Tokenizer.from_file(str(resources.PACK / pack.TOKENIZER))
    texts = [f"On day {day} she had xanthopsia and pseudoporphyria." for day in range(9)]
    teacher = distillation.Teacher(network, tokenizer)
    extended = words.extend(network, tokenizer, [{"text": text, "case": text} for text in texts], 10)
    assert len(extended.encode(texts[0])) < len(tokenizer.encode(texts[0])) - 4
    known, before = tokenizer.get_vocab_size(), {name: each.clone() for name, each in network.state_dict().items()}
    teacher.teach_words(network, extended, texts, 1, "cpu")
    table = "encoder.embeddings.word_embeddings.weight"
    assert [name for name, each in network.state_dict().items() if not each.equal(before[name])] == [table]
    moved = (network.state_dict()[table] != before[table]).any(1)
    assert moved[known:].all() and not moved[:known].any()


def test_distillation_makes_up_for_a_dropped_layer(analyser):
    from inference.encoder.tokens import tokenise
    from inference.training import distillation, fit, frozen_layers, graphs

    network, tokenizer = graphs.restore(analyser.pack).eval(), Tokenizer.from_file(str(resources.PACK / pack.TOKENIZER))
    texts, layers = [each["text"] for each in corpora.written("train")[:40]], len(network.encoder.encoder.layer)

    def vectors():
        return fit.encode(network, [tokenise(tokenizer, TEXT)])[0].detach()

    teacher, wanted = distillation.Teacher(network, tokenizer), vectors()
    distillation.drop_layers(network, [layers - 1])
    assert network.encoder.config.num_hidden_layers == layers - 1
    before = (vectors() - wanted).norm()
    frozen_layers.freeze_below(network, 1)
    teacher.teach(network, tokenizer, texts, fit.Schedule(4 * fit.BATCH, 2e-4))
    assert (vectors() - wanted).norm() < before
