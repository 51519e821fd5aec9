"""Applies the rows of a receiver's record: what the writer changes, and the rules that are then checked."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from app.e2b.blocks import clear, prune
from app.e2b.message import FormItem, Message
from app.e2b.regional import fields
from app.e2b.regional.conditions import Condition, Scope, parse, scopes
from app.receivers import LISTS, RECEIVERS, Change, CodeList, Receiver, Rule, rules_of
from resources.translations import tr

R = TypeVar("R", Change, Rule)
_BLOCKS = {"drugs": "G.k", "reactions": "E.i"}


class _Rows(NamedTuple, Generic[R]):
    """Those that are asked of the same blocks."""

    each: str
    rows: list[tuple[Condition, R]]


def _grouped(name: str, channel: str, rows: list[tuple[str, R]]) -> list[_Rows[R]]:
    found = defaultdict(list)
    for condition, row in rows:
        if channel in (row.channels or (channel,)):
            found[row.each].append((parse(condition, rules_of(name).patterns), row))
    return [_Rows(each, some) for each, some in found.items()]


@cache
def _changes(name: str, channel: str) -> list[_Rows[Change]]:
    return _grouped(name, channel, [(each.when, each) for each in RECEIVERS[name].changes])


@cache
def _rules(name: str, channel: str) -> list[_Rows[Rule]]:
    return _grouped(name, channel, [(each.fault, each) for each in rules_of(name).rules])


@cache
def _channels(name: str) -> list[tuple[Condition | None, str]]:
    return [(parse(each.when, {}) if each.when else None, each.name) for each in RECEIVERS[name].channels]


def channel_of(message: Message, receiver: Receiver) -> str:
    return next(name for holds, name in _channels(receiver.name) if not holds or holds((message.report,)))


def _holding(message: Message, groups: list[_Rows[R]]) -> Iterator[tuple[R, Scope]]:
    """Each row with each scope in which its condition holds. Lazy, so that a row sees what earlier ones changed."""
    for each, rows in groups:
        for scope in scopes(message.report, each):
            for holds, row in rows:
                if holds(scope):
                    yield row, scope


def make_changes(message: Message, receiver: Receiver) -> None:
    for change, scope in _holding(message, _changes(receiver.name, message.report["_channel"])):
        _change(message, change, scope)


def _change(message: Message, change: Change, scope: Scope) -> None:
    if change.drop:
        clear(scope[0], *change.drop)
        if len(scope) > 1 and all(key[0] == "_" for key in scope[0]):
            prune(scope[1])
    if change.put:
        *steps, key = change.put.split("/")
        value = message.report[change.value] if change.value.startswith("_") else change.value
        fields.put(scope[0], steps, key, value, LISTS.get(change.list) or CodeList())
    if change.say:
        owner = next(block for block in scope if "_fields" in block)
        message.gap(change.put or change.drop[0], tr(change.say), owner, blocking=False)


def check(message: Message, receiver: Receiver) -> None:
    for rule, scope in _holding(message, _rules(receiver.name, message.report["_channel"])):
        message.gap_at(rule.on, tr(rule.say), *_where(message, receiver, rule, scope))
        if rule.level != "reject":
            message.gaps[-1] = replace(message.gaps[-1], level="caution")


def _where(message: Message, receiver: Receiver, rule: Rule, scope: Scope) -> tuple[FormItem, str | None]:
    """The item and the field where a finding is put right."""
    section, _, name = rule.field.partition(".")
    if not section and (element := fields.field_of(receiver, rule.on)):
        section, name = element.section, element.name
    if not section:
        found = next(filter(None, (message.field_of(block, rule.on) for block in scope)), None)
        return (found[0], found[1]) if found else (FormItem("report"), None)
    # A rule of the whole report leads to the first such item.
    for block in (*scope, *message.report.get(_BLOCKS.get(section, ""), ())[:1]):
        for _, _, item in block.get("_fields", ()):
            if item.section == section or (item.section, section) == ("other_reporters", "reporter"):
                return item, name or None
    return FormItem(section, title=scope[0].get("_name", "")), name or None
