import ast
from pathlib import Path
from string import Formatter

import msgspec

import app
from app.review.actions import WORDING, Action


def test_every_action_in_the_source_has_a_wording_with_its_parts():
    sources = (ast.parse(path.read_bytes()) for path in Path(app.__file__).parent.rglob("*.py"))
    nodes = (node for source in sources for node in ast.walk(source) if isinstance(node, ast.Call))
    calls = [node for node in nodes if ast.unparse(node.func) == "Action.of"]
    assert len(calls) > 40
    for call in calls:
        (name,) = call.args
        for each in (name.body, name.orelse) if isinstance(name, ast.IfExp) else (name,):
            if isinstance(each, ast.Constant):
                wording, given = WORDING[each.value], {keyword.arg for keyword in call.keywords}
                if isinstance(wording, dict):
                    wording, given = wording["many"], {"n" if part in ("count", "minutes") else part for part in given}
                assert {part for _, part, _, _ in Formatter().parse(wording) if part} == given, each.value


def test_a_stored_action_is_worded_as_before_and_its_words_stay_text():
    edit = Action.of("set_fields", fields=("reactions.start", "reactions.outcome"), what="{rash} life_x")
    stored = msgspec.json.encode(Action.of("undo", action=edit))
    assert b"Set" not in stored and b"onset" not in stored
    assert str(msgspec.json.decode(stored, type=Action)) == "Undo: Set onset, outcome of {rash} life_x"
