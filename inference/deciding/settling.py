"""Writes the case model's decisions into a report's spans and relations, where the reviewer can change each."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from inference import scheme
from inference.analysis import Relation
from inference.deciding.confidence import confidence
from inference.deciding.layout import DRUG_PARTS, QUESTIONS
from inference.deciding.links import Links
from inference.deciding.reading import Reading
from inference.deciding.regimens import by_value, settle_regimens
from inference.deciding.things import Thing, things
from inference.values.terms import sex_cues

# Chosen on answers that were held out of training.
THRESHOLDS = {
    "same": 0.55,
    "same_drug": 0.8,
    "unlinked_action": 0.7,
    "drug": 0.45,
    "reaction": 0.15,
    "only_reaction": 0.05,
    "history": 0.45,
    "sign": 0.2,
    "sign_of": 0.15,
    "episode": 0.6,
    "indication": 0.35,
    "onset": 0.3,
    "dosage": 0.4,
    "sex": 0.3,
    "death": 0.7,
    "serious": 0.5,
}
_TYPES = {"reaction": "ade", "sign": "ade", "history": "disease", **dict.fromkeys(DRUG_PARTS, "drug")}
_DECIDED = ("dose", "frequency", "route", "date", "outcome", "action")
_REPORT = [Reading.REPORT]


class Settlement:
    """`entities` keep their places, and `links` hold the relations that then stand."""

    def __init__(self, reading: Reading, relations: Sequence[Relation], weights: dict[str, float]) -> None:
        self.reading, self._values = reading, by_value(reading.entities)
        self.entities = list(reading.entities)
        self.links = Links(each for each in relations if each.type not in ("same_as", "indication_of"))
        self.things = things(reading, THRESHOLDS)
        self._reactions = [thing for thing in self.things if thing.part == "reaction"]
        for thing in self.things:
            self._place(thing)
        self._hand_on()
        outcomes = {link.head for link in self.links if self.entities[link.head].type == "outcome"}
        for reaction in self._reactions:
            self._choose(reaction, "outcome")
            self._onset(reaction)
        # An outcome that was taken off its reaction does not become that of the whole event. A death does.
        for at in outcomes - {link.head for link in self.links}:
            self._set(at, aside=self.entities[at].value != "fatal")
        in_use = [thing for thing in self.things if thing.part in ("suspect", "concomitant")]
        settle_regimens(reading, in_use, self._values, self.links, THRESHOLDS["dosage"])
        for drug in in_use:
            self._choose(drug, "action")
            self._indication(drug)
        self._causes()
        self._patient()
        self.look_first = bool(reading.answer(_REPORT, "serious")[1] > THRESHOLDS["serious"])
        for thing in (each for each in self.things if each.part != "none"):
            score = confidence(thing, weights)
            for at in thing.mentions:
                self._set(at, score=score)
            # The item's score is that of all its values together, so none of them is less sure than that.
            for link in self.links.to(thing.mentions, ("attribute_of", "start_of", "stop_of")):
                if (part := self.entities[link.head]).type in _DECIDED and part.value:
                    self._set(link.head, score=max(part.score or 1, score))

    def _set(self, at: int, **changes: Any) -> None:
        self.entities[at] = replace(self.entities[at], **changes)

    def _place(self, thing: Thing) -> None:
        if thing.part == "sign" and not self._reactions:
            thing.part = "none"
        first, *later = thing.mentions
        if thing.part == "none":
            for at in thing.mentions:
                self._set(at, aside=self.entities[at].type in ("drug", *scheme.FINDINGS) and self.entities[at].occurred)
        else:
            roles = {self.entities[at].role for at in thing.mentions}
            several = sum(other.part == "suspect" for other in self.things) > 1
            role = "interacting" if thing.part == "suspect" and several and "interacting" in roles else thing.part
            listed = thing.part != "past" and any(self.entities[at].role_source for at in thing.mentions)
            if thing.part == "treatment" and listed:
                thing.part = role = "concomitant"
            for at in thing.mentions:
                kept = self.entities[at].role_source if role == self.entities[at].role else None
                self._set(at, type=_TYPES[thing.part], assertion="occurred", value=None, value_source=None)
                self._set(at, role=role if thing.part in DRUG_PARTS else None, role_source=kept)
            self._set(first, episode=thing.episode)
        for at in thing.mentions:
            self._set(at, name=thing.name)
        for at in later:
            self.links.add("same_as", at, first, 1)
        if thing.part == "sign":
            chance, _, tail = max(self.reading.link(thing.mentions, "sign_of", r.mentions) for r in self._reactions)
            self.links.add("sign_of", first, tail, chance)

    def _hand_on(self) -> None:
        """An admission or a death that was tied to a sign is its reaction's, and otherwise the report's."""
        for thing in (each for each in self.things if each.part in ("sign", "history", "none")):
            for link in self.links.to(thing.mentions, ["attribute_of"]):
                head = self.entities[link.head]
                if head.type in ("hospitalisation", "seriousness") or (head.type, head.value) == ("outcome", "fatal"):
                    self.links.remove([link])
                    for sign in (each for each in self.links if each.type == "sign_of" and each.head in thing.mentions):
                        self.links.add("attribute_of", link.head, sign.tail, link.score or 1)
                        break

    def _choose(self, thing: Thing, question: str) -> None:
        """An outcome or an action hangs on a span that says so, where there is one. A death must have one."""
        shares = self.reading.answer(thing.mentions, question)
        value, chance = QUESTIONS[question][int(shares.argmax())], float(shares.max())
        entities = self.entities
        held = [k for k in self.links.to(thing.mentions, ["attribute_of"]) if entities[k.head].type == question]
        stating = [at for at, e in enumerate(entities) if e.type == question and e.occurred and e.value == value]
        # What was done with one drug is easily taken for what was done with all.
        borrowed = question == "action" and not any(link.head in stating for link in held)
        if (value == "fatal" and not stating) or (borrowed and chance < THRESHOLDS["unlinked_action"]):
            value = None
        if value:
            thing.chances[question], thing.labels[question] = chance, value
        self.links.remove(held)
        own = [(link.head, link.tail) for link in held if link.head in stating]
        if value and not own and stating and (question == "outcome" or len(stating) == 1):
            own = [(next((at for at in stating if at > thing.mentions[0]), stating[-1]), thing.named_by)]
        for head, tail in own:
            self.links.add("attribute_of", head, tail, chance)
        if value and not own:
            self._set(thing.named_by, **{question: value})

    def _best(self, heads: Sequence[int], link: str, groups: Sequence[Sequence[int]]) -> tuple[float, int, int]:
        return max((self.reading.link(heads, link, group) for group in groups), default=(0, 0, 0))

    def _onset(self, reaction: Thing) -> None:
        """A date that no rule could read keeps its link, since the reviewer may give it a value."""
        self.links.remove(k for k in self.links.to(reaction.mentions, ["start_of"]) if self.entities[k.head].value)
        chance, mention, date = self._best(reaction.mentions, "start", self._values["date"])
        if chance > THRESHOLDS["onset"]:
            self.links.remove(k for k in self.links.to([mention], scheme.DATE_RELATIONS) if k.head == date)
            self.links.add("start_of", date, mention, chance)
            reaction.chances["onset"] = chance
            reaction.claims.append(("start", date))

    def _indication(self, drug: Thing) -> None:
        findings = [t for t in self.things if self.entities[t.named_by].type in ("procedure", *scheme.FINDINGS)]
        chance, mention, finding = self._best(drug.mentions, "indication", [thing.mentions for thing in findings])
        if chance > THRESHOLDS["indication"]:
            thing = next(each for each in findings if finding in each.mentions)
            if self.entities[thing.named_by].type == "procedure":  # such as an anaesthesia or an immunisation
                self._set(thing.named_by, type="disease", assertion="occurred", aside=True)
            self.links.add("indication_of", thing.named_by, mention, chance)
            drug.chances["indication"] = chance * thing.chances["name"]
            drug.claims.append(("indication", thing.named_by))

    def _causes(self) -> None:
        """Only a suspect drug is a cause. An assessment is about the drug and the reaction that it likeliest means."""
        suspects = [thing for thing in self.things if thing.part == "suspect"]
        blamed = {at for thing in suspects for at in thing.mentions}
        self.links.remove(link for link in self.links if link.type == "caused_by" and link.tail not in blamed)
        drugs = [thing for thing in self.things if thing.part in ("suspect", "concomitant")]
        for at in (at for at, entity in enumerate(self.entities) if entity.type == "causality"):
            for options in (drugs, self._reactions):
                chance, _, tail = self._best([at], "assesses", [thing.mentions for thing in options])
                if chance > 0.5:
                    self.links.add("assesses", at, tail, chance)

    def _patient(self) -> None:
        ages = [[at for at in group if self.entities[at].occurred] for group in self._values["age"]]
        chances = [self.reading.link(_REPORT, "age", group)[0] if group else 0 for group in ages]
        # An age that may well be the patient's stays, so that the reviewer sees the disagreement.
        for group, chance in zip(ages, chances, strict=True):
            for at in group:
                self._set(at, aside=chance < max(max(chances) / 2, 0.1))
        self._sex()
        if any(each.type == "outcome" and each.value == "fatal" and each.occurred for each in self.entities):
            findings = [thing for thing in self.things if self.entities[thing.named_by].type == "ade"]
            for field, link, groups in (
                ("patient.death_date", "end", self._values["date"]),
                ("patient.cause_of_death", "cause", [thing.mentions for thing in findings]),
            ):
                chance, _, at = self._best(_REPORT, link, groups)
                if chance > THRESHOLDS["death"]:
                    self._set(next((t.named_by for t in findings if at in t.mentions), at), fills=field)

    def _sex(self) -> None:
        """Where no span gives the patient's sex, the first word that tells it does, such as a pronoun."""
        shares, text = self.reading.answer(_REPORT, "sex"), self.reading.text
        chance, sex = max(zip(shares[1:].tolist(), map(str, QUESTIONS["sex"][1:]), strict=True))
        marked = [each for each in self.entities if each.type == "sex" and each.occurred and each.value]
        # Both stay, so that the reviewer sees the disagreement, and the surer one is proposed.
        for at, each in enumerate(self.entities):
            if each.type == "sex" and each.value not in (None, sex) and chance > 0.9:
                self._set(at, score=min(each.score or 1, round(1 - chance, 3) or 0.001))
        if chance > THRESHOLDS["sex"] and not marked:
            spans = [each for each in self.entities if each.type != "causality"]
            free = (w for w in sex_cues(text, sex) if not any(e.start < w.end and w.start < e.end for e in spans))
            self.entities += [replace(word, score=round(chance, 3)) for word in islice(free, 1)]
