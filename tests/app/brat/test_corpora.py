import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app import brat
from app.brat.mapping import TYPES, labels_of
from app.cli.brat import commands
from app.errors import UserError
from app.io import jsonl
from inference import evaluation, scheme

OWN, N2C2 = brat.load_mapping(None), brat.load_mapping("n2c2-2018")
NOTE = "Fièvre 🙂 noted.\nStarted warfarin\nsodium 5 mg for atrial fibrillation.\nThen melena."
NOTE_SPANS = [("Drug", "warfarin\nsodium"), ("Strength", "5 mg"), ("Reason", "atrial fibrillation"), ("ADE", "melena")]
NOTE_LINKS = "R1\tStrength-Drug Arg1:T2 Arg2:T1\nR2\tReason-Drug Arg1:T3 Arg2:T1\t\nR3\tADE-Drug Arg1:T1 Arg2:T4\n"


def spans(text, marked, width=len):
    lines = []
    for number, (name, words) in enumerate(marked, 1):
        start = width(text[: text.index(words)])
        lines.append(f"T{number}\t{name} {start} {start + width(words)}\t{' '.join(words.split())}\n")
    return "".join(lines)


@pytest.fixture
def corpus(tmp_path):
    def make(text, annotations, mapping=OWN, encoding="utf-8"):
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        (tmp_path / "a.ann").write_bytes(annotations.encode(encoding))
        if isinstance(mapping, str):
            (tmp_path / "mapping.toml").write_text(mapping, encoding="utf-8-sig")
            mapping = brat.load_mapping(str(tmp_path / "mapping.toml"))
        return brat.read(tmp_path, mapping)

    return make


def marked(document):
    return [(" ".join(document["text"][e["start"] : e["end"]].split()), e["type"]) for e in document["entities"]]


def linked(document):
    return {(each["head"], each["type"], each["tail"]) for each in document["relations"]}


def unknown(document):
    return [document["text"][start:end] for start, end in document["ignore"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("saved", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "width",
    [
        len,
        lambda text: len(text.replace("\n", "\r\n")),
        lambda text: len(text.encode("utf-16-le")) // 2,
        lambda text: len(text.encode()),
    ],
)
def test_n2c2_is_read_however_it_was_saved_and_counted(corpus, encoding, saved, width):
    annotations = spans(NOTE, NOTE_SPANS, width) + NOTE_LINKS
    (document,) = corpus(NOTE.replace("\n", saved), annotations.replace("\n", saved), N2C2, encoding).documents
    assert marked(document) == [
        ("warfarin sodium", "drug"),
        ("5 mg", "dose"),
        ("atrial fibrillation", "ade|disease"),
        ("melena", "ade"),
    ]
    assert linked(document) == {(1, "attribute_of", 0), (2, "indication_of", 0), (3, "caused_by", 0)}
    assert document["complete"] == ["drug", "dose", "form", "route", "frequency"]
    assert "frames" not in document


def test_offsets_may_count_the_byte_order_mark_and_a_text_may_be_windows_1252(corpus):
    assert marked(corpus("\ufeffA rash.", "T1\tade 3 7\trash\n").documents[0]) == [("rash", "ade")]
    text = "Une fièvre élevée est apparue après la deuxième injection."
    found = corpus(text, spans(text, [("ade", "fièvre")]), encoding="cp1252").documents[0]
    assert marked(found) == [("fièvre", "ade")]


def test_only_the_types_that_a_corpus_uses_count_as_complete(corpus):
    (document,) = corpus("A rash on aspirin.", "T1\tade 2 6\trash\n").documents
    assert (document["complete"], document["complete_relations"]) == (["ade"], [])
    annotations = "T1\tade 4 8\trash\nT2\tseverity 0 3\tBad\nR1\tattribute_of Arg1:T2 Arg2:T1\n"
    assert corpus("Bad rash.", annotations).documents[0]["complete_relations"] == ["attribute_of:severity:ade"]


def test_broken_nested_and_doubled_spans(corpus):
    text = "Muscle and joint pain on pain medication, then bad\nnausea."
    annotations = (
        "T1\tADE 0 6;17 21\tMuscle pain\nT2\tDrug 25 40\tpain medication\nT3\tReason 25 29\tpain\n"
        "T4\tADE 47 57\tbad\nnausea\nT5\tReason 47 50;51 57\tbad nausea \nR1\tADE-Drug Arg1:T4 Arg2:T2\n"
    )
    found = corpus(text, annotations, N2C2)
    assert marked(found.documents[0]) == [("pain", "ade|disease"), ("bad nausea", "ade")]
    assert unknown(found.documents[0]) == ["Muscle", "pain", "medication"]
    assert len(found.warnings) == 3


def test_events_attributes_equivalences_and_notes(corpus):
    text = "No GI bleed on ASA (aspirin). Rash. See PLAN, or flu."
    names = [
        ("Bleed", "GI bleed"),
        ("Med", "ASA"),
        ("Med", "aspirin"),
        ("Sign", "Rash"),
        ("Head", "PLAN"),
        ("X", "flu"),
    ]
    annotations = spans(text, names) + (
        "E1\tBleed:T1 Cause:T2 Cause2:T3\nM1\tNegation E1\nA2\tCertainty T4 Low\nA3\tChecked T4 twice\n"
        "*\tEquiv T3 T2\n#1\tAnnotatorNotes T1\tone line\nand another\nN1\tReference T2 RxNorm:1191\taspirin\n"
    )
    mapping = """
        defaults = { assertion = "occurred" }
        relations = { Cause = "caused_by" }
        attributes = { Negation = { assertion = "negated" }, "Certainty=Low" = { uncertain = true }, Checked = "drop" }
        [entities]
        Bleed = { type = "ade", bleeding = true }
        Med = "drug"
        Sign = "ade"
        Head = "drop"
        X = "ignore"
    """
    (document,) = corpus(text, annotations, mapping).documents
    bleed, _, _, rash = document["entities"]
    assert (bleed["assertion"], bleed["bleeding"]) == ("negated", True)
    assert (rash["assertion"], rash["uncertain"], "bleeding" in rash) == ("occurred", True, False)
    assert linked(document) == {(0, "caused_by", 1), (0, "caused_by", 2), (2, "same_as", 1)}
    assert unknown(document) == ["flu"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T2\tPill 10 17\taspirin", r'label Pill is unknown. Under \[entities\] in a mapping, write `"Pill" = '),
        ("T2\tdrug 9 16\taspirin", "T2 does not match the text. Its words are at 10 17"),
        ("T2\tdrug 90 96\twarfarin", "T2 does not match the text. Check that the .txt"),
        ("T2\tdrug 10\taspirin", "A span needs a label, a start and an end"),
        ("T1\tdrug 10 17\taspirin", "The id T1 is used twice"),
        ("R1\tcaused_by Arg1:T1 Arg2:T9", "There is no span T9"),
        ("R1\tCauses Arg1:T1 Arg2:T1", r"Under \[relations\]"),
        ("A1\tassertion T1 maybe", "label assertion=maybe is unknown"),
    ],
)
def test_a_fault_names_its_file_line_and_fix_and_quotes_no_text(corpus, line, message):
    with pytest.raises(UserError, match=rf"a\.ann, line 2: .*{message}") as raised:
        corpus("A rash on aspirin.", f"T1\tade 2 6\trash\n{line}\n")
    assert "aspirin" not in str(raised.value)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ('[entities]\nMed = "drugs"', "entities.Med cannot have “drugs”. Write drug"),
        ('[entities]\nMed = { type = "dose", role = "suspect" }', "cannot have “role”"),
        ('[attributes]\nNo = { assertion = "denied" }', "attributes.No.assertion cannot have"),
        ('[relations]\nOf = "part_of"', "relations.Of cannot have"),
        ('[entity]\nMed = "drug"', "unknown field `entity`"),
        ("[entities\n", "line 1"),
    ],
)
def test_a_wrong_mapping_is_explained(corpus, mapping, message):
    with pytest.raises(UserError, match=message):
        corpus("", "", mapping)


def test_a_text_without_annotations_is_no_negative_and_annotations_need_their_text(corpus, tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("b.txt", "c.txt", "more/D.TXT", "._a.ann"):
        (tmp_path / name).write_text("Fever.")
    (tmp_path / "c.ann").touch()
    (tmp_path / "more/D.ANN").write_text("T1 ade 0 5 Fever")
    found = corpus("A rash.", "T1\tade 2 6\trash\n")
    assert ([each["id"] for each in found.documents], len(found.warnings)) == (["a", "more/D"], 2)
    (tmp_path / "a.txt").unlink()
    with pytest.raises(UserError, match=r"a\.ann: Its \.txt file is missing"):
        brat.read(tmp_path, OWN)


@given(st.lists(st.sampled_from([*"TREAM*#N\t\t  \n\n;:-0129", "T1", "T2\t", "ade ", "0 2", "Arg1:", "Equiv", "A "])))
def test_any_annotation_file_is_read_or_refused_in_plain_words(pieces):
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "a.txt").write_text("A rash.")
        (Path(name) / "a.ann").write_text("T1\tade 2 6\trash\n" + "".join(pieces))
        try:
            assert evaluation.fault(brat.read(Path(name), OWN).documents[0]) is None
        except UserError as error:
            assert "a.ann, line" in str(error)


@st.composite
def labelled_documents(draw):
    word = st.text("aZé발진🙂1;", min_size=1, max_size=4)
    gap = st.sampled_from([" ", "  ", "\n", "\r\n", "\t", "\u2028", " \n\n", "\r", "\xa0"])
    text, entities, ignore = draw(st.sampled_from(["", "\n"])), [], []
    for _ in range(draw(st.integers(0, 8))):
        words = draw(word) + draw(st.just("") | st.tuples(gap, word).map("".join))
        place = [len(text), len(text) + len(words)]
        text += words + draw(gap) + "." * draw(st.integers(1, 2))
        if draw(st.integers(0, 4)):
            kind = draw(st.sampled_from(("drug", "ade", "dose", "ade|disease")) | st.sampled_from(TYPES))
            optional = {key: st.sampled_from(values) for key, values in labels_of(kind).items()}
            entities.append({"start": place[0], "end": place[1], "type": kind})
            entities[-1] |= draw(st.fixed_dictionaries({}, optional=optional))
        else:
            ignore.append(place)
    lists = {"relations": [], "rejected_relations": [], "ignore_relations": []}
    for kind in sorted(scheme.RELATIONS):
        for head, one in enumerate(entities):
            for tail, other in enumerate(entities[:head] if kind.startswith("same_") else entities):
                if scheme.may_link(kind, one["type"], other["type"]) and (key := draw(st.sampled_from([None, *lists]))):
                    lists[key].append({"type": kind, "head": head, "tail": tail})
    return {
        "id": draw(st.sampled_from(["../x", "CON", "a", "A", "보고 1", 7, ""])),
        "group": draw(word),
        "text": text,
        "entities": entities,
        **lists,
        "ignore": ignore,
        "ignore_causality": [],
        "background": ignore[:1],
        "complete": draw(st.lists(st.sampled_from(TYPES), unique=True, max_size=3)),
        "complete_relations": ["caused_by"],
        "outcomes": draw(st.dictionaries(st.sampled_from(scheme.OUTCOMES), st.booleans())),
    }


@given(st.lists(labelled_documents(), min_size=1, max_size=3))
def test_documents_come_back_from_brat_as_they_were(written):
    with tempfile.TemporaryDirectory() as name:
        assert brat.write(written, Path(name) / "corpus", OWN) == (len(written), {})
        found = brat.read(Path(name) / "corpus", OWN).documents
    assert sorted(json.dumps(d, sort_keys=True) for d in found) == sorted(
        json.dumps(d, sort_keys=True) for d in written
    )


def test_the_commands_keep_a_corpus_in_its_own_labels_and_overwrite_nothing(corpus, tmp_path):
    (before,) = corpus(NOTE, spans(NOTE, NOTE_SPANS) + NOTE_LINKS, N2C2).documents
    before["entities"].append({"start": 0, "end": 6, "type": "severity"})
    jsonl.write(tmp_path / "in.jsonl", [before | {"complete": ["drug", "severity"]}])

    def run(command, source, target):
        arguments = [command, str(tmp_path / source), "-o", str(tmp_path / target), "--mapping", "n2c2-2018"]
        return CliRunner().invoke(commands, arguments, catch_exceptions=False).output

    assert "1 × severity left out" in run("brat-export", "in.jsonl", "out")
    assert "R1\tDosage-Drug Arg1:T2 Arg2:T1\n" in (tmp_path / "out/a.ann").read_text(encoding="utf-8")
    assert "1 document, 4 spans, 3 relations" in run("brat-import", "out", "back.jsonl")
    (after,) = jsonl.read(tmp_path / "back.jsonl")
    assert after == before | {"entities": before["entities"][:-1], "complete": ["drug"]}
    with pytest.raises(UserError, match="not an empty folder"):
        run("brat-export", "in.jsonl", "out")


def test_a_faulty_document_leaves_no_folder_behind(tmp_path):
    faulty = {"id": "2", "text": "Rash", "entities": [{"start": 0, "end": 4, "type": "symptom"}]}
    with pytest.raises(UserError, match="document 2 has the unknown type symptom"):
        brat.write([{"id": "1", "text": "Fever"}, faulty], tmp_path / "out", OWN)
    assert not list(tmp_path.iterdir())
