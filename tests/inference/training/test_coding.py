from collections import Counter

import numpy as np
import pytest

from inference.coding.features import key
from inference.coding.model import CodingModel

torch = pytest.importorskip("torch")

from inference.training.coding import fusion, pairs, vectors, vocabulary  # noqa: E402
from inference.training.coding.assembly import assemble  # noqa: E402

MEANT = {"the runs": "diarrhoea", "puking": "vomiting", "mal au crane": "headache", "어지러움": "dizziness"}


def test_a_model_learns_its_pairs_and_is_read_back_as_it_was_written(tmp_path):
    torch.manual_seed(0)
    names = list(MEANT.values())
    given = [pairs.Pair(wording, name, pairs.TERMS, "tac2017", wording) for wording, name in MEANT.items()]
    rows = vocabulary.choose([*MEANT, *names], names)
    table = vectors.Table(rows, torch.nn.functional.normalize(torch.randn(len(names), 200)))
    vectors.fit(table, vectors.Lessons(given, rows, 0), 30, 0.02)
    assemble(table, given, Counter(vomiting=9)).write(tmp_path / "coding.npz")
    model = CodingModel.read(tmp_path / "coding.npz")
    asked, named = (model.vectors(texts, lambda *_: None) for texts in (list(MEANT), names))
    assert (asked @ named.T).argmax(1).tolist() == [0, 1, 2, 3]
    assert [term for term, _ in model.pairings("puking")] == [key("vomiting")]
    reports = model.commonness(np.array([key("vomiting"), key("rash")], np.uint32))[:, 0]
    assert reports.tolist() == pytest.approx([np.log(10), 0], abs=0.01)


def test_the_fitted_network_gives_the_same_order_on_raw_evidence():
    chance = np.random.default_rng(0)
    tables = [(chance.normal(size=(5, 3)) * (1, 10, 0.5) + (0, 50, 2)).astype(np.float32) for _ in range(50)]
    hidden, output = fusion._network(
        [fusion.Example(each, each[:, 1] == each[:, 1].max(), 1.0) for each in tables], 100
    )
    model = CodingModel(*[np.zeros(0)] * 8, hidden, output, np.zeros(0))
    assert np.mean([model.odds(each).argmax() == each[:, 1].argmax() for each in tables]) > 0.9


def test_every_labelled_key_names_a_term(shared):
    terms = pairs.term_names(shared)
    for path in pairs.LABELLED.glob("*.tsv"):
        for first, *rest in pairs.labelled(path.name):
            assert all(int(each, 16) in terms for each in (rest if ".dev." in path.name else [first]))
