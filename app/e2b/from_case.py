"""A case as the block of one report. An imported element is replaced only where its field has changed."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

import resources
from app.assessment import deadline, facts
from app.assessment.clock import profile_for
from app.case.dates import latest
from app.case.fields import display_name, english_name, english_value, format_value
from app.case.model import ABOUT_PARENT, CRITERIA, Case, Dosage, Drug, Part, Reaction, Reporter
from app.case.outgoing import OutgoingCase
from app.e2b import bindings, envelope, regional
from app.e2b.batch import Batch
from app.e2b.bindings import SERIOUSNESS, Binding
from app.e2b.blocks import Block, clear, copy_block, first_block, is_stated, link, new_id, pop_elements, prune, set_link
from app.e2b.business_rules import LANGUAGES
from app.e2b.elements import RULES
from app.e2b.message import FormItem, Message, describe_fields
from app.e2b.to_case import SOURCE
from inference.pack import TRIAGE_LEXICON
from inference.text.folding import fold, has_hangul
from inference.text.language import detector
from resources.translations import tr, tr_stored

_AUTHORISATION = ("authorisation_number", "authorisation_country")
_REPORT, _PATIENT = FormItem("report"), FormItem("patient")


def compose(outgoing: OutgoingCase, batch: Batch, *, verbatim: bool) -> Message:
    """`verbatim` adds nothing to an imported report that it did not have, not even a null flavour."""
    composer = _Composer(outgoing.case, verbatim)
    composer.header(batch)
    composer.people()
    composer.history()
    composer.reactions()
    composer.tests()
    composer.drugs()
    composer.assessments()
    composer.texts()
    envelope.address(composer.message, outgoing, batch, verbatim=verbatim)
    regional.enter(composer.message, outgoing, batch)
    prune(composer.report)
    return composer.message


class _Composer:
    def __init__(self, case: Case, verbatim: bool) -> None:
        self.case, self.verbatim = case, verbatim
        self.report = copy_block(case.kept)
        self.message = Message(case, self.report)
        # E2B(R2) has no null flavours, so none that is added alters what it said.
        self.completes = not verbatim or "_r2" in case.kept
        self.imported_reactions = set(case.kept.get("_reactions", ()))
        self.remarks: list[str] = []
        self.conditions: list[str] = []
        # The blocks of the reactions and of the drugs, by name and by id.
        self.named: dict[tuple[str, object], list[Block]] = defaultdict(list)
        if (narrative := case.own_narrative or case.narrative).strip():
            self.report["H.1"] = narrative

    def put(self, table: Sequence[Binding], part: Part, block: Block, place: FormItem) -> None:
        if left := self.message.put(table, part, block, place):
            self.remark(place, describe_fields(part, place.section, left))

    def put_held(self, table: Sequence[Binding], part: Part, block: Block, place: FormItem, held: object) -> None:
        """For fields that format 0002 lacked. Unless the form `held` what came in, an empty one removes nothing."""
        self.put([each for each in table if held or getattr(part, each.field)], part, block, place)

    def put_changed(self, table: Sequence[Binding], part: Part, block: Block, place: FormItem, held: object) -> None:
        """As `put_held`. A fault in what is still as it came is mended by the export, and does not stop it."""
        if bindings.values(table, block) != {each.field: getattr(part, each.field) for each in table}:
            self.put_held(table, part, block, place, held)

    def remark(self, place: FormItem, text: str) -> None:
        if text:
            self.remarks.append(f"{place.title or place.section.capitalize()} – {text}")

    def unknown(self, block: Block, element: str, flavour: str = "UNK") -> None:
        if self.completes and not is_stated(block, element):
            block[f"{element}@null"] = flavour

    def header(self, batch: Batch) -> None:
        case, report = self.case, self.report
        self.put(bindings.REPORT, case.report, report, _REPORT)
        self.put(bindings.LINKED, case.report, first_block(report, "C.1.10"), _REPORT)
        self.put(bindings.OTHER_ID, case.report, first_block(report, "C.1.9.1.r"), _REPORT)
        # A case that was imported before the form had this field holds its reference only as it came.
        if case.report.literature or report.get("_literature"):
            self.put(bindings.LITERATURE, case.report, first_block(report, "C.4.r"), _REPORT)
        for table, block in ((bindings.STUDY, report), (bindings.REGISTRATION, first_block(report, "C.5.1.r"))):
            self.put_held(table, case.report, block, _REPORT, report.get("_study"))
        clock = case.report
        if clock.day_zero:
            same = bindings.RECEIVED.read(report) == clock.day_zero
            # Where the file's day zero is taken as ours, so is its latest date.
            heard = latest(clock.latest_information, bindings.LATEST.read(report) if same else None) or clock.day_zero
            self.put([bindings.DAY_ZERO, bindings.LATEST], replace(clock, latest_information=heard), report, _REPORT)
        elif not self.verbatim:
            clear(report, "C.1.4", "C.1.5")
        if clock.latest_information and not clock.day_zero:
            self.put([bindings.LATEST], clock, report, _REPORT)
        if not self.verbatim and "C.1.7" not in report and all(name in case.seriousness for name in CRITERIA):
            due = deadline(case, profile := profile_for(case, batch.account, batch.settings), decided=True)
            if due.expedited is not None:
                clear(report, "C.1.7")
                report["C.1.7"] = "true" if due.expedited else "false"
                expedited = format_value(due.expedited)
                text = tr(
                    "Expedited is sent as “{expedited}”, by the {profile} profile.",
                    expedited=expedited,
                    profile=display_name(profile.name),
                )
                self.message.gap("C.1.7", text, blocking=False)
        self.unknown(report, "C.1.7", "NI")
        if self.completes and "C.1.6.1" not in report:
            clear(report, "C.1.6.1")
            report["C.1.6.1"] = "true" if "C.1.6.1.r" in report else "false"

    def people(self) -> None:
        case, report = self.case, self.report
        reporter, others = self._reporter(case.reporter, FormItem("reporter")), report.setdefault("C.2.r", [])
        for index, other in enumerate(case.other_reporters):
            others.append(self._reporter(other, FormItem("other_reporters", index)))
        others.insert(report.get("_primary", 0), reporter)
        self.unknown(reporter, "C.2.r.4")
        if self.completes:
            for each in others:
                clear(each, "C.2.r.5")
            reporter["C.2.r.5"] = "1"
        report["_reporter"] = reporter
        self.put(bindings.PATIENT, case.patient, report, _PATIENT)
        self.put(bindings.CAUSE, case.patient, first_block(report, "D.9.2.r"), _PATIENT)
        self.put(bindings.PARENT, case.parent, report, FormItem("parent"))
        self.unknown(report, "D.1")
        if "D.9.1" in report:
            self.unknown(report, "D.9.3")
        if any(key.startswith("D.10.") for key in report):
            self.unknown(report, "D.10.6")

    def _reporter(self, reporter: Reporter, place: FormItem) -> Block:
        block = copy_block(reporter.kept)
        self.put(bindings.REPORTER, reporter, block, place)
        self.put_held(bindings.ADDRESS, reporter, block, place, block.get("_address"))
        if reporter.email or block.get("_email"):
            if (mailbox := bindings.mailbox(block)) is None:
                block.setdefault("C.2.r.2.contacts", []).append(mailbox := {})
            self.put(bindings.EMAIL, reporter, mailbox, place)
        return block

    def history(self) -> None:
        blocks = self.report["D.7.1.r"] = []
        for index, condition in enumerate(self.case.history):
            block, code = copy_block(condition.kept), condition.code
            if not (code and code.system == "MedDRA" and code.code) and not (self.verbatim and block):
                # ICH takes only coded conditions here.
                comment = block.get("D.7.1.r.5", "").strip()
                details = [describe_fields(condition, "history", ("code", "start", "end")), comment]
                details += ["family history"] * (block.get("D.7.1.r.6") == "true")
                details += ["continuing"] * (block.get("D.7.1.r.3") == "true")
                self.conditions.append("; ".join(dict.fromkeys(filter(None, (condition.name, *details)))))
                continue
            self.put(bindings.CONDITION, condition, block, FormItem("history", index, title=condition.name))
            # ICH has no element for a condition's wording but the comment.
            if "D.7.1.r.1.words" in block and not self.verbatim:
                self.message.append(block, "D.7.1.r.5", block.pop("D.7.1.r.1.words"))
            blocks.append(block)

    def reactions(self) -> None:
        case, event = self.case, self.case.report
        held = [name for name in CRITERIA if case.seriousness.get(name)]
        reactions = case.reactions
        if not reactions and (held or event.onset or event.outcome):
            # Only a reaction can carry a death, so one without a name stands for the event.
            reactions = (Reaction(""),)
        if len(reactions) == 1:
            (only,) = reactions
            reactions = (replace(only, start=only.start or event.onset, outcome=only.outcome or event.outcome),)
        elsewhere = [
            name for name, own in (("onset", "start"), ("outcome", "outcome")) if _apart(case, reactions, name, own)
        ]
        self.remark(_REPORT, describe_fields(event, "report", [*elsewhere, "emergency_visit"]))
        if event.serious and not any(name in case.seriousness for name in CRITERIA):
            self.remark(_REPORT, "Serious by the source, which names no criterion")
        unplaced = {name for name in held if not any(name in each.criteria for each in reactions)}
        if unplaced and len(reactions) > 1:
            names = ", ".join(display_name(name) for name in held if name in unplaced)
            text = tr(
                "The source gives {names} for the whole report. No reaction is picked, so all of them carry it.",
                names=names,
            )
            self.message.gap_at("E.i.3.2", text, FormItem("seriousness"), None, blocking=False)
        fatal = any(each.outcome == "fatal" for each in reactions)
        self.report["E.i"] = []
        for index, each in enumerate(reactions):
            shared = unplaced - {"death"} if fatal and each.outcome != "fatal" else unplaced
            self.report["E.i"].append(self._reaction(each, index, {*each.criteria, *shared}))

    def _reaction(self, reaction: Reaction, index: int, criteria: set[str]) -> Block:
        block, place = copy_block(reaction.kept), FormItem("reactions", index, title=reaction.name)
        completes = self.completes or not block
        self.put(bindings.REACTION, reaction, block, place)
        details = ", ".join(
            filter(None, (reaction.site, reaction.severity, "suspected" if reaction.uncertain else None))
        )
        if details:
            block["E.i.1.1a"] = f"{reaction.name} ({details})"
        elif block.keys().isdisjoint(("E.i.1.1a", "E.i.1.2", "E.i.2.1b")):
            named = reaction.name not in ("", bindings.UNNAMED)
            block.update({"E.i.1.1a": reaction.name} if named else {"E.i.2.1b@null": "UNK"})
        if "E.i.1.1a" in block and (completes or block["E.i.1.1a"] != reaction.kept.get("E.i.1.1a")):
            block.setdefault("E.i.1.1b", _language(reaction.name, self.case.narrative))
        for name, element in SERIOUSNESS.items():
            said = block.get(element) in ("true", "1")
            if name in criteria or said or completes:
                if reaction.kept:
                    clear(block, element)
                if name in criteria:
                    block[element] = "true"
                else:
                    block[f"{element}@null"] = "NI"
        if completes and "E.i.7" not in block:
            clear(block, "E.i.7")
            block["E.i.7"] = "0"
        if self.case.report.country != self.case.kept.get("_country") or not reaction.kept:
            self.put(bindings.COUNTRY, self.case.report, block, _REPORT)
        if signs := ", ".join(reaction.signs):
            self.remark(place, f"Signs and symptoms: {signs}")
        if causes := ", ".join(reaction.alternative_causes):
            self.remark(place, f"Other possible causes: {causes}")
        if reaction.site:
            self.named["reaction", reaction.wording].append(block)
        return self._identified(block, "reaction", reaction.name, index)

    def _identified(self, block: Block, kind: str, name: str, index: int) -> Block:
        """Versions of a case may have used one id for two things."""
        if kind in block:
            self.named[kind, link(block, kind)].append(block)
        if kind not in block or len(self.named[kind, link(block, kind)]) > 1:
            set_link(block, kind, {kind: new_id(self.case.id, kind, index)})
        block["_name"] = name
        self.named[kind, name].append(block)
        return block

    def tests(self) -> None:
        blocks = self.report["F.r"] = []
        for index, test in enumerate(self.case.tests):
            block, place = copy_block(test.kept), FormItem("tests", index, title=test.name)
            if not (block or test.result or test.value):
                # ICH takes no test without a result.
                self.remark(
                    place,
                    "; ".join(filter(None, ("Test with no result", describe_fields(test, "tests", ["code", "date"])))),
                )
                continue
            self.put(bindings.TEST, test, block, place)
            self.put_changed(bindings.TEST_CODE, test, block, place, block.get("_code"))
            numeric = not test.kept and not block.keys().isdisjoint(bindings.RESULT_VALUES)
            if numeric and (worded := block.pop("F.r.3.4", "")) not in ("", english_value(test.value)):
                block["F.r.6"] = worded
            self.unknown(block, "F.r.1")
            blocks.append(block)
        if text := self.case.sections.get("Tests"):
            blocks.append({"F.r.2.1": bindings.ALL_TESTS, "F.r.1@null": "UNK"})
            self.message.append(blocks[-1], "F.r.3.4", text)
            blocks[-1].setdefault("F.r.3.4", "See the narrative.")

    def drugs(self) -> None:
        self.report["G.k"], self.report["D.8.r"], roles = [], [], []
        for index, drug in enumerate(self.case.drugs):
            place = FormItem("drugs", index, title=drug.name)
            if drug.role in ("treatment", "past"):  # only a G.k block has an element for these
                self.remark(place, ", ".join(map(english_name, drug.situations)))
            if drug.role == "treatment":
                dosing = [describe_fields(each, "dosages") for each in drug.dosages]
                details = describe_fields(
                    drug, "drugs", ("code", "indication", "indication_code", "action", "manufacturer", *_AUTHORISATION)
                )
                self.remark(place, "; ".join(filter(None, ("Given for the reaction", details, *dosing))))
            elif drug.role == "past":
                self.remark(place, describe_fields(drug, "drugs", _AUTHORISATION))
                self.report["D.8.r"] += [self._past_drug(drug, n, place) for n in range(len(drug.dosages) or 1)]
            else:
                self.report["G.k"].append(block := self._drug(drug, index, place))
                if role := pop_elements(block, ("G.k.1",)):
                    set_link(role, "drug", block)
                    roles.append(role | {"_fields": block["_fields"]})
                block["_role"] = role.get("G.k.1")
        if not self.verbatim and self.report.pop("G.k.roles", None):
            self.message.gap("G.k.1", tr("A final export leaves out a role that belongs to no drug."), blocking=False)
        self.report["G.k.roles"] = roles + self.report.get("G.k.roles", [])

    def _drug(self, drug: Drug, index: int, place: FormItem) -> Block:
        block = {} if "_past" in drug.kept else copy_block(drug.kept)
        if left := self.message.put(bindings.DRUG, drug, block, place):
            self.message.append(block, "G.k.11", describe_fields(drug, "drugs", left))
        self.put_changed(bindings.AUTHORISATION, drug, block, place, block.get("_authorisation"))
        self.put(bindings.INDICATION, drug, first_block(block, "G.k.7.r"), place)
        bindings.with_situations(block, drug.situations)
        block["G.k.4.r"] = [
            self._dosage(each, FormItem("dosages", index, n, drug.name)) for n, each in enumerate(drug.dosages)
        ]
        for key in ("G.k.9.i.3.1", "G.k.9.i.3.2"):
            timed = block.get(key, [])
            block[key] = [each for each in timed if self._has_reaction(each)]
            if len(block[key]) < len(timed):
                text = tr("A time to onset is left out, since it belongs to no reaction of the case.")
                self.message.gap(key, text, block, blocking=False)
        return self._identified(block, "drug", drug.name, index)

    def _has_reaction(self, block: Block) -> bool:
        """A draft keeps a link that came broken, but not one to a reaction that the reviewer removed."""
        target = link(block, "reaction")
        return bool(self.named["reaction", target]) or (self.verbatim and target[0] not in self.imported_reactions)

    def _dosage(self, dosage: Dosage, place: FormItem) -> Block:
        block = copy_block(dosage.kept)
        if dosage.dose and not self.verbatim and not RULES["G.k.4.r.1b"].allows(dosage.dose.unit):
            clear(block, "G.k.4.r.1a", "G.k.4.r.1b")  # so that it is respelt, or goes into the text, as a typed one
        if left := self.message.put(bindings.DOSAGE, dosage, block, place):
            basis = dosage.dose.basis if dosage.dose and "dose" in left else None
            aside = f" (the dose is a {basis})" if basis in ("strength", "total") else ""
            self.message.append(block, "G.k.4.r.8", describe_fields(dosage, "dosages", left) + aside)
        return block

    def _past_drug(self, drug: Drug, number: int, place: FormItem) -> Block:
        block = copy_block(drug.kept) if "_past" in drug.kept else {}
        dosage = drug.dosages[number] if drug.dosages else Dosage()
        self.put(bindings.PAST_DRUG, drug, block, place)
        self.put(bindings.PAST_INDICATION, drug, first_block(block, "D.8.r.6"), place)
        self.put(bindings.PAST_DOSAGE, dosage, block, FormItem("dosages", place.index, number, drug.name))
        rest = describe_fields(drug, "drugs", ("code", "indication", "action", "manufacturer")) if not number else ""
        self.remark(
            place, "; ".join(filter(None, (rest, describe_fields(replace(dosage, start=None, end=None), "dosages"))))
        )
        return block

    def assessments(self) -> None:
        blocks = self.report["G.k.9.i.2.r"] = []
        for index, each in enumerate(self.case.assessments):
            place = FormItem("assessments", index, title="Assessment")
            block = copy_block(each.kept)
            each = facts.with_its_pair(self.case, each) if each.source and not block else each
            drug, reaction = self._target(block, "drug", each.drug), self._target(block, "reaction", each.reaction)
            # A draft keeps an assessment that came without its links.
            unlinked = self.verbatim and block and (drug or not each.drug) and (reaction or not each.reaction)
            if not (drug and reaction) and not (unlinked and (drug or not each.rechallenge)):
                self.remark(place, describe_fields(each, "assessments"))
                continue
            for kind, target in (("drug", drug), ("reaction", reaction)):
                if target:
                    set_link(block, kind, target)
            rechallenge = pop_elements(block, ("G.k.9.i.4",))
            self.put(bindings.RECHALLENGE, each, rechallenge, place)
            if drug and is_stated(rechallenge, "G.k.9.i.4"):
                set_link(rechallenge, "reaction", block)
                drug.setdefault("G.k.9.i", []).append(rechallenge)
            # A source with nothing that it judged, as beside an expectedness alone, is no assessment.
            by = bindings.assessor(each.source, each.by) if each.result or not each.source else None
            self.put(bindings.ASSESSMENT, replace(each, by=by), block, place)
            if any(key.startswith(("G.k.9.i.2", "R2.")) for key in block):
                blocks.append(block)
            if each.expected is not None:
                self.remark(
                    place, describe_fields(each, "assessments", ("drug", "reaction", "expected", "label_version"))
                )

    def _target(self, block: Block, kind: str, name: str | None) -> Block | None:
        """The item of that name. Of several, the one that the file linked."""
        linked = (each for each in self.named[kind, link(block, kind)] if each["_name"] == name)
        return next(linked, None) or next(iter(self.named[kind, name]), None)

    def texts(self) -> None:
        message, report = self.message, self.report
        sections = {heading: text for heading, text in self.case.sections.items() if heading != "Tests"}
        if comment := sections.pop("Reporter's comments", None):
            message.append(report, "H.2", comment)
        if about_parent := sections.pop(ABOUT_PARENT, None):
            message.append(report, "D.10.7.2", about_parent)
            self.unknown(report, "D.10.6")
        if background := [*self.conditions, *(f"{heading}: {text}" for heading, text in sections.items())]:
            message.append(report, "D.7.2", "\n".join(background))
        if not report["D.7.1.r"]:
            self.unknown(report, "D.7.2")
        if self.remarks:
            message.append(report, "H.4", "\n".join(self.remarks))
        if unread := report.get("_unread"):
            text = tr(
                "These came with the report, are not in ICH's standard, and are not sent: {names}.",
                names="; ".join(unread),
            )
            message.gap("regional", text, blocking=False)
        if self.case.notes and self.case.source != SOURCE:
            message.gap(
                "notes",
                tr(
                    "These notes have no element and are not sent: {names}.",
                    names=", ".join(map(tr_stored, self.case.notes)),
                ),
                blocking=False,
            )


def _apart(case: Case, reactions: Sequence[Reaction], name: str, own: str) -> bool:
    """Whether the event as a whole has a value that its reactions do not all repeat."""
    return any(getattr(each, own) != getattr(case.report, name) for each in reactions)


def _language(name: str, narrative: str) -> str:
    """ISO 639-2, in which "und" is undetermined. A name is short, so a narrative in the same script has its say."""
    if has_hangul(name):
        return LANGUAGES["ko"]
    if has_hangul(start := narrative[:2000]):
        return _detected(name)
    # Beside a long narrative a name changes nothing, so one reading serves all its reactions.
    return _detected(start if len(start) > 200 else f"{start} {name}")


@lru_cache(maxsize=1)
def _detected(text: str) -> str:
    return LANGUAGES.get(detector(resources.PACK / TRIAGE_LEXICON).detect(text, fold(text).text) or "", "und")
