"""From the case model's scores to things: which mentions are one, what that is in the case, and what it is called."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from inference.deciding import layout
from inference.deciding.layout import DRUG_PARTS, MENTION_TYPES, PARTS
from inference.deciding.reading import Reading
from inference.encoder.tokens import Floats
from inference.extraction.tags import sigmoid
from inference.scheme import FINDINGS
from inference.text.folding import fold_key

_REACTION, _SIGN, _HISTORY = (PARTS.index(part) for part in layout.FINDING_PARTS)
_DRUG = [PARTS.index(part) for part in DRUG_PARTS]
# A test or a procedure is only looked at as a thing of the case from this chance on.
_LEAST_TO_LOOK = 0.15


@dataclass
class Thing:
    """`mentions` index the entities, in the text's order. `chances` are those of each decision made for it."""

    mentions: list[int]
    part: str
    shares: Floats  # of each part
    named_by: int
    name: str
    episode: bool = False
    chances: dict[str, float] = field(default_factory=dict)
    # The values that it was given: answers by their question, and links with the span at their other end.
    labels: dict[str, object] = field(default_factory=dict)
    claims: list[tuple[str, int]] = field(default_factory=list)


def things(reading: Reading, thresholds: dict[str, float]) -> list[Thing]:
    found = [_thing(reading, mentions, thresholds) for mentions in _clusters(reading, thresholds)]
    _merge_namesakes(found)
    # Signs need a reaction to stand under, and a report that tells of findings nearly always tells of one.
    if not any(thing.part == "reaction" for thing in found):
        likeliest = max(found, key=lambda thing: thing.shares[_REACTION], default=None)
        if likeliest and likeliest.shares[_REACTION] > thresholds["only_reaction"]:
            likeliest.part, likeliest.chances["part"] = "reaction", float(likeliest.shares[_REACTION])
    _free_signs(reading, found, thresholds["sign_of"])
    proposed = [thing for thing in found if thing.part != "none"]
    for thing in proposed:
        rivals = [at for other in proposed if other is not thing for at in other.mentions]
        thing.chances["alone"] = 1 - float(reading.same[thing.mentions][:, rivals].max(initial=0))
    return [episode for thing in found for episode in _episodes(reading, thing, thresholds["episode"])]


def _clusters(reading: Reading, thresholds: dict[str, float]) -> list[list[int]]:
    """Joins the two most alike clusters, again and again. Alike is halfway from their mean pair to their best."""
    clusters = [
        [at]
        for at, entity in enumerate(reading.entities)
        if entity.type in MENTION_TYPES
        and (entity.occurred or not entity.assertion_source)
        and (
            entity.type in ("drug", "procedure", *FINDINGS)
            or 1 - reading.parts[at, 0] - reading.parts[at, _SIGN] > _LEAST_TO_LOOK
        )
    ]
    members = [at for (at,) in clusters]
    # Joining two drugs would hide one of them and give its doses to the other, so drugs ask for more. A class does not.
    drug = np.array(
        [(each := reading.entities[at]).type == "drug" and each.kind != "group" for at in members], np.bool_
    )
    least = np.where(drug[:, None] & drug, thresholds["same_drug"], thresholds["same"])
    best = reading.same[np.ix_(members, members)] - least
    np.fill_diagonal(best, -np.inf)
    mean = best.copy()
    while len(clusters) > 1 and (alike := mean + best).max() > 0:
        kept, gone = sorted(divmod(int(alike.argmax()), len(clusters)))
        share = len(clusters[kept]) / (len(clusters[kept]) + len(clusters[gone]))
        mean[kept] = mean[:, kept] = share * mean[kept] + (1 - share) * mean[gone]
        best[kept] = best[:, kept] = np.maximum(best[kept], best[gone])
        mean[gone] = mean[:, gone] = -np.inf
        clusters[kept], clusters[gone] = clusters[kept] + clusters[gone], []
    return [sorted(cluster) for cluster in clusters if cluster]


def _thing(reading: Reading, mentions: list[int], thresholds: dict[str, float]) -> Thing:
    stated = [at for at in mentions if reading.entities[at].occurred]
    shares = reading.parts[stated or mentions].mean(0)
    part = _part(shares, thresholds)
    # The spans' own reading stands against the case model's, unless that is sure.
    natural = ("drug",) if part in DRUG_PARTS else FINDINGS
    plain = [at for at in stated if reading.entities[at].type in natural]
    if not plain and (part == "sign" or shares[_DRUG if part in DRUG_PARTS else PARTS.index(part)].sum() < 0.5):
        part = "none"
    options = plain or stated or mentions
    names = [reading.name(at) for at in options]
    best = int((np.exp(reading.mention_scores(options, "naming")) * [chance for _, chance in names]).argmax())
    chances = {"part": float(shares[PARTS.index(part)]), "name": names[best][1]}
    return Thing(sorted({*plain, options[best]}), part, shares, options[best], names[best][0], chances=chances)


def _part(shares: Floats, thresholds: dict[str, float]) -> str:
    """A reaction that is left out costs more than one too many, so it is taken at less than even odds."""
    if shares[_DRUG].sum() > thresholds["drug"]:
        return DRUG_PARTS[int(shares[_DRUG].argmax())]
    if shares[_REACTION] > thresholds["reaction"] and shares[_HISTORY] < 1.5 * shares[_REACTION]:
        return "reaction"
    if shares[_HISTORY] > thresholds["history"]:
        return "history"
    return "sign" if shares[_SIGN] + shares[_REACTION] > thresholds["sign"] else "none"


def _free_signs(reading: Reading, found: list[Thing], least: float) -> None:
    """A sign that belongs to none of the reactions is one itself."""
    reactions = [thing.mentions for thing in found if thing.part == "reaction"]
    for sign in (thing for thing in found if thing.part == "sign" and reactions):
        belongs = max(reading.link(sign.mentions, "sign_of", mentions)[0] for mentions in reactions)
        if belongs < least and sign.shares[_SIGN] + sign.shares[_REACTION] > 0.8:
            sign.part, sign.chances["part"] = "reaction", float(sign.shares[_REACTION])


def _merge_namesakes(found: list[Thing]) -> None:
    """Two pieces of one phrase come to the same name."""
    first: dict[tuple[str, str], Thing] = {}
    for thing in list(found):
        kind = "drug" if thing.part in DRUG_PARTS else thing.part
        if thing.part != "none" and (twin := first.setdefault((kind, fold_key(thing.name)), thing)) is not thing:
            twin.mentions = sorted(twin.mentions + thing.mentions)
            found[:] = [each for each in found if each is not thing]


def _episodes(reading: Reading, thing: Thing, least: float) -> Iterator[Thing]:
    if thing.part == "reaction" and len(thing.mentions) > 1:
        logits = reading.mention_scores(thing.mentions[1:], "episode")
        chance, cut = float(sigmoid(np.logaddexp.reduce(logits))), int(logits.argmax()) + 1
        thing.chances["episode"] = max(chance, 1 - chance)
        if chance > least:
            for mentions in (thing.mentions[:cut], thing.mentions[cut:]):
                later = mentions[0] != thing.mentions[0]
                yield Thing(mentions, thing.part, thing.shares, mentions[0], thing.name, later, dict(thing.chances))
            return
    yield thing
