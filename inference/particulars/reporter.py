"""Chooses the reporter among the people whom a report names. Two people's details are never mixed."""

from collections.abc import Iterator

from inference.particulars.contacts import Contact, contact
from inference.particulars.fields import Particular
from inference.particulars.patterns import matches, pattern

_SURNAME_FIRST = '"?(?P<family>{NAME_WORD}), (?P<given>{NAME_WORD})"? <'
_LETTERHEAD = "common.letterhead"
_LAST_LINES, _TAIL, _HEAD = 6, 500, 500


class People:
    def __init__(self, text: str) -> None:
        self._text = text
        self.labelled = [each for each in self._after("reporter_label") if each.found]
        self.signatures = [each for each in self._after("closing") if each.surname or each.go_between]
        self.signatures = self.signatures or list(self._last_lines())
        self._introduced = [each for each in self._after("introduction") if each.found]
        self._sources = [each for each in self._after("source") if each.qualification]

    def reporter(self) -> list[Particular]:
        writers = [each for each in (*self.signatures, *self._introduced) if not each.go_between]
        senders = list(self._senders())
        # Whoever writes "a report from a nurse" is not that nurse.
        named = [each for each in self.labelled if not each.go_between] or self._sources
        relayed = any(each.go_between for each in (*self.signatures, *self.labelled))
        own_mail = len(senders) == 1 and not relayed and not any(matches("forwarded", self._text))
        chosen = named or writers or (senders if own_mail else [])
        if not _are_one(chosen) or any(each.go_between for each in chosen):
            return []
        surname = next((each.surname for each in chosen if each.surname), "")
        chosen = chosen + [each for each in (*writers, *senders) if surname and _is_of(each, surname)]
        if own_mail and not named and not surname and not senders[0].go_between:
            chosen += senders
        head = self._letterhead()
        if head and not relayed and self._is_own(head, chosen, surname):
            chosen.append(head)
        found: dict[str, Particular] = {}
        for each in sorted(chosen, key=lambda each: "given_name" not in each.found):
            found = {p.field: p for p in each.particulars()} | found
        return list(found.values())

    def _after(self, section: str) -> Iterator[Contact]:
        """A rule's group `it` holds the details. Without one, they follow the match."""
        text, done = self._text, 0
        for rule, match in sorted(matches(section, text), key=lambda found: found[1].start()):
            if match.start() >= done:
                start, limit = match.span("it") if "it" in match.re.groupindex else (match.end(), len(text))
                inline = section == "reporter_label" and "\n" not in match[0].lstrip()
                read = contact(text, rule, start, limit, labelled=inline)
                done = read.end
                yield read

    def _last_lines(self) -> Iterator[Contact]:
        """With no closing words, it takes a title or a profession to make the last lines a signature."""
        text = self._text
        opening = pattern(r"\n *(?:-{1,2} ?)?(?={TITLE}|{NAME_WORD} |{INITIAL}|{CASELESS})")
        for line in list(opening.finditer(text, max(0, len(text) - _TAIL)))[-_LAST_LINES:]:
            if pattern("{ADDRESSEE}[^\n]*\\Z").search(text[max(0, line.start() - 40) : line.start()]):
                return
            if not pattern("{SIGNER}").match(text, line.end()):
                continue
            read = contact(text, "common.signature.last_lines", line.end(), len(text))
            rest = text[read.end :].strip()
            at_end = rest.count("\n") < 3 and not pattern("{END_OF_CONTACT}|{LABEL}").search(rest)
            # "Dr X, general practitioner" withholds the name.
            named = read.surname or (read.qualification and pattern("{TITLE}{INITIAL}").match(text, line.end()))
            if named and at_end and (read.professional or read.go_between):
                yield read
                return

    def _senders(self) -> Iterator[Contact]:
        for rule, match in matches("sender", self._text):
            read = contact(self._text, rule, *match.span("it"))
            turned = pattern(_SURNAME_FIRST).match(self._text, *match.span("it"))
            if turned and not (read.qualification or pattern("{NO_NAME}").search(turned[0])):
                read.found |= {"family_name": turned.span("family"), "given_name": turned.span("given")}
            if read.surname or "email" in read.found:
                yield read

    def _letterhead(self) -> Contact | None:
        opening = pattern(r"\s*(?=[^\n]{3,120}\n)").match(self._text)
        if not opening:
            return None
        first = contact(self._text, _LETTERHEAD, opening.end(), self._text.index("\n", opening.end()))
        if not (first.surname or "organisation" in first.found):
            return None
        stop = pattern("^ *(?:{ADDRESSEE}|{SALUTATION})").search(self._text, 0, _HEAD)
        head = contact(self._text, _LETTERHEAD, opening.end(), stop.start() if stop else _HEAD)
        return None if head.go_between else head

    def _is_own(self, head: Contact, chosen: list[Contact], surname: str) -> bool:
        """The address at the top may also be that to which a patient writes, or that of a colleague."""
        if head.surname:
            return head.surname == surname
        head.found.pop("qualification", None)
        if any(each.words("organisation").lower() not in ("", head.words("organisation").lower()) for each in chosen):
            return False
        if chosen:
            return any(each.professional for each in chosen) and not (self._sources and not self.labelled)
        return not pattern("^ *{SALUTATION}").search(self._text, 0, 2 * _HEAD)


def _are_one(people: list[Contact]) -> bool:
    return all(len({getattr(each, name) for each in people} - {"", None}) < 2 for name in ("surname", "qualification"))


def _is_of(other: Contact, surname: str) -> bool:
    mailbox = other.words("email").partition("@")[0].lower()
    return not other.go_between and (other.surname == surname if other.surname else surname in mailbox)
