"""Named patterns for what identifies a person in English, French and Korean text.

Where a pattern has a group named `it`, only that is redacted and the cue stays. Every repeat is bounded, so that time
grows in step with the text.
"""

import re
from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    kind: str
    pattern: re.Pattern[str]


_UPPER, _LETTER = "A-ZÀ-ÖØ-ÞŒ", "A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f"
# Words that follow a title or precede "Hospital" and name nobody, above all in reports written in capitals.
_COMMON = (
    "(?i:a|an|the|and|or|to|at|in|on|of|for|from|with|by|as|if|is|was|were|has|had|did|does|not|no|who|that|this|then|"
    "he|she|it|i|his|her|my|our|we|they|pt|patient|said|says|states?|stated|told|feels?|felt|thinks?|thought|saw|seen|"
    "gave|called|advised|ordered|prescribed|reports?|reported|diagnosed|dx|tx|rx|office|visit|appt|appointment|notes?|"
    "received|recd|admitted|after|before|left|per|via|local|another|other|same|outside|er|ed|pepper|"
    "today|yesterday|emergency|flu|vaccine|public|comments?|confirmed|midwife|symptoms?|"
    # A redaction must never swallow what happened.
    "died|dead|death|deceased|expired|hospitali[sz]ed|collapsed|fainted|developed|experienced|recovered|fever|rash|pain|"
    "sids|autopsy|arrest|anaphylaxis|seizures?|décédée?|décès|hospitalisée?|"
    "le|les|un|une|et|est|qui|il|elle|pour|par|en|au|aux|à|dans|sur|avec)"
)
_NOT_COMMON = rf"(?!{_COMMON}\b(?![-.][{_UPPER}]|[\u0300-\u036f]))"
_WORD = rf"{_NOT_COMMON}(?:[dl]['’])?[{_UPPER}](?:[{_LETTER}-]|['’](?!s\b)){{1,30}}"
_INITIAL = rf"[{_UPPER}](?:\.-?|\b)"
_PARTICLE = "(?:(?:de|du|des|de la|van|von|der|van der|ben|el|al|da|di|Le|LE) )?"
_PERSON = rf"(?:{_INITIAL} ?){{0,3}}{_PARTICLE}{_WORD}(?: (?:{_INITIAL} )?{_PARTICLE}{_WORD}){{0,2}}"
_INITIALS = rf"(?:[{_UPPER}]\.-?){{1,3}}|[B-HJ-Z]\b(?!['’/])"
_PLACE_WORD = rf"(?:(?:St|Ste|Mt)\.|{_WORD}(?:['’]s)?)"
_FRENCH_PLACE = rf"(?:(?:de la|de|du|des|la|le) |de l['’])?{_WORD}(?: (?:(?:de la|de|du|des|sur) )?{_WORD}){{0,3}}"
_SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민진지엄채원천방공현함변염여추도"
)
_KOREAN_NAME = rf"[{_SURNAMES}][가-힣]{{2}}"
# These begin like a surname, and often stand before a title.
_KOREAN_COMMON = (
    "(?:주치의|전문의|전공의|정신과|신경과|안과의|이전에|이후에|이러한|고혈압|고령의|고령인|고위험|임산부|임신부|"
    "임신한|심부전|신부전|신생아|백혈병|우울증|구급차|한의원|한의사|한국인|유방암|전립선|간호사|보호자|"
    "[가-힣]{2}[은는을를의에와과한된인던할될고며서로가이도암증병염중후실])"
)
_MONTH = r"(?i:jan|f[eé][bv]|mar|a[pv]r|ma[yi]|jui?[nl]|a[uo][gû]|aou|sep|oct|nov|d[eé]c)[A-Za-zéû]{0,7}\.?"
DATE = (
    r"(?:\d{4} ?년(?: ?\d{1,2} ?월(?: ?\d{1,2} ?일)?)?"
    r"|\d{4}[-/.] ?\d{1,2}[-/.] ?\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|\d{8}"
    rf"|\d{{1,2}}(?:st|nd|rd|th|er)?[- /]?(?:of )?{_MONTH},?[- /]?\d{{2,4}}"
    rf"|{_MONTH} (?:\d{{1,2}}(?:st|nd|rd|th)?,? )?\d{{4}})"
)
_AFTER_CUE = r"[ .:#=(]{0,4}(?:(?:is|was|est)[ :]{1,2})?"
_NUMBER = r"(?P<it>[A-Z]{0,4}-?\d[\dA-Z/-]{2,24}(?: \d{3,4}\b){0,3})"
_START, _END = r"(?<![\dA-Za-z./-])", r"(?![\dA-Za-z]|[-./]\d)"

_PATTERNS = {
    "e-mail": {"email": r"(?<![A-Za-z\d._%+-])[A-Za-z\d._%+-]{1,64}@[A-Za-z\d-]{1,63}(?:\.[A-Za-z\d-]{1,63}){1,5}"},
    "national id": {
        "us-social-security": rf"{_START}\d{{3}}-\d\d-\d{{4}}{_END}",
        "uk-national-insurance": rf"{_START}[A-Z]{{2}} ?\d\d ?\d\d ?\d\d ?[A-D]{_END}",
        "fr-social-security": rf"{_START}[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{{3}} ?\d{{3}}(?: ?\d\d)?{_END}",
        "ko-resident": rf"{_START}\d\d[01]\d[0-3]\d ?-? ?[1-8][\d*]{{6}}{_END}",
        "cued-national-id": (
            rf"(?i:\b(?:SSN|NIR|(?:NHS|social security|passport|medicare) (?:number|no)|passeport n°)){_AFTER_CUE}"
            + _NUMBER
        ),
    },
    "record number": {
        "en-record": (
            r"(?i:\b(?:MRN(?![a-z])|MR ?#|(?:patient|pt|subject) id|"
            rf"(?:record|chart|hospital|patient|subject|account|insurance) ?(?:number|no\b|#))){_AFTER_CUE}{_NUMBER}"
        ),
        "fr-record": (
            r"(?i:\b(?:IPP|NDA|dossier(?: médical| patient)?(?: n[°o]| numéro)?|"
            rf"(?:n[°o]|numéro) de (?:séjour|patient))){_AFTER_CUE}{_NUMBER}"
        ),
        "ko-record": rf"(?:등록|환자|차트|병록|의무기록|진료) ?번호[은는]?{_AFTER_CUE}{_NUMBER}",
    },
    "birth date": {
        "en-fr-born": (
            r"(?i:\b(?:D\.?O\.?B|date of birth|birth ?date|born(?: on| in)?|DDN|date de naissance|"
            rf"née? (?:le|en)|né\(e\) le)){_AFTER_CUE}(?:the )?(?P<it>{DATE}|(?:19|20)\d\d\b)"
        ),
        "ko-birth-date": rf"(?:생년월일|생일|출생일)[은는]?{_AFTER_CUE}(?P<it>{DATE}|\d{{6}})",
        "ko-born": rf"(?P<it>{DATE}|\d\d년)(?=생|에? ?(?:출생|태어))",
    },
    "telephone": {
        "international-telephone": rf"{_START}\+\d{{1,3}}(?:[ .-]?\(?\d\)?){{7,12}}{_END}",
        "us-telephone": rf"{_START}(?:1[ .-])?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}{_END}",
        "fr-telephone": rf"{_START}0[1-9](?P<gap>[ .-]?)\d\d(?:(?P=gap)\d\d){{3}}{_END}",
        "ko-uk-telephone": rf"{_START}(?:0\d{{1,3}}[ .)-]\d{{3,4}}[ .-]\d{{4}}|0\d{{4}} \d{{6}}|01\d{{9}}){_END}",
        "cued-telephone": (
            r"(?:\b(?i:t[eé]l|(?:t[eé]l[eé])?phone|fax|mobile|portable)(?: number| no)?|전화(?:번호)?|연락처)[는은]?"
            rf"{_AFTER_CUE}(?!{DATE}{_END})(?P<it>\d(?:[ .-]?\d){{6,11}})"
        ),
    },
    "address": {
        "en-street": (
            rf"\b\d{{1,5}}[A-Za-z]?,? (?:[NSEW]\.? )?(?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
            r"(?i:street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|court|terrace|crescent|highway|way|close)\b"
            rf"(?:\.?,? (?i:apt|suite|flat)\.? ?#?\w{{1,5}})?(?:\.?, {_WORD}(?: {_WORD})?)?(?:,? [A-Z]{{2}} \d{{5}})?"
        ),
        "post-box": r"\b(?:(?i:P\.? ?O\.? box)) \d{1,6}",
        "us-town": rf"\b{_WORD}, (?!NO|ID)[A-Z]{{2}} \d{{5}}(?:-\d{{4}})?{_END}",
        "uk-postcode": r"\b[A-Z]{1,2}\d[A-Z\d]? \d(?!ML|MG)[ABD-HJLNP-UW-Z]{2}\b",
        "fr-street": (
            r"\b(?:\d{1,4}(?: ?(?:bis|ter))?,? (?i:place|route|cours)|(?:\d{1,4}(?: ?(?:bis|ter))?,? )?"
            rf"(?:[Rr]ue|[Aa]venue|av\.|[Bb]oulevard|bd|[Cc]hemin|[Aa]llée|[Ii]mpasse|[Qq]uai)) {_FRENCH_PLACE}"
            rf"(?:,? (?:à )?\d{{5}} {_WORD})?"
        ),
        "ko-street": (
            r"(?<![가-힣])(?:[가-힣]{1,8}(?:시|도|군|구) ){1,4}(?:[가-힣]{1,6}[읍면] )?[가-힣\d]{1,12}(?:로|길|동|리)"
            r"(?: ?\d{1,4}번?길)? ?\d{1,4}(?:-\d{1,4})?(?![\d일회시정알번차mg.])(?:번지)?"
            r"(?:,? (?:[가-힣]{1,10}아파트|\d{1,4}[동호층])){0,3}"
        ),
    },
    "hospital": {
        "en-hospital": (
            rf"\b(?:{_PLACE_WORD} ){{1,4}}(?:Hospital|HOSPITAL|Hosp\b|Clinic|CLINIC|Infirmary|Hospice|Pharmacy|"
            r"(?:Medical|Health|Cancer) Cent(?:er|re)|MEDICAL CENT(?:ER|RE)|(?:Nursing|Care) Home)\b"
        ),
        "fr-hospital": (
            r"\b(?:CHR?U?|EHPAD|[Hh][oô]pital|[Cc]entre [Hh]ospitalier(?: [Uu]niversitaire| [Rr]égional)?|"
            rf"(?:(?<=la )|(?<=La ))(?:[Pp]olyc|[Cc])linique|[Ii]nstitut|[Pp]harmacie) {_FRENCH_PLACE}"
        ),
        "ko-hospital": (
            r"(?<![가-힣])(?!(?:대학|종합|요양|동네|인근|지역|상급|상급종합|개인|한방|정신|대형|다른|외부|"
            r"내과|소아과|피부과|치과|정형외과|이비인후과)(?:병원|의원|약국))[가-힣]{2,12}(?:병원|의료원|의원|보건소|약국)"
        ),
    },
    "name": {
        "en-title": (
            r"\b(?:(?:Dr|DR|Mr|Mrs|MRS|Ms|Prof)(?:\. ?| )|(?:Miss|Doctor|Professor|Nurse|Sister) |"
            # These also end a sentence about a scan or a disease, so they are titles only in text of capitals.
            r"(?:MR|MS)\. (?=(?:[A-Z]\. ?){0,3}[A-Z]{2}))"
            rf"(?!Practitioner)(?P<it>{_PERSON}|{_INITIALS})"
        ),
        "fr-title": (
            r"(?<![\w./])(?:M\.|Mme\.?|Mlle\.?|Pr\.?|[Mm]onsieur|[Mm]adame|[Mm]ademoiselle|[Dd]octeure?|"
            rf"[Pp]rofesseure?) (?P<it>{_PERSON}|{_INITIALS})"
        ),
        "en-qualified": rf"\b(?P<it>{_WORD} (?:{_INITIAL} )?{_WORD}), (?:M\.?D|R\.?N|PharmD|RPh|NP|PA-C)\b",
        "en-fr-cued-name": (
            r"(?:\b(?i:my name is|(?:patient|pt|reporter|first|last|family|full)(?:['’]s)? name(?: is| ?:)|surname ?:|"
            r"je m['’]appelle|prénommée?|prénom ?:|nom ?:|nom du patient ?:)|(?:^|(?<=\n))Name ?:)"
            rf" ?(?P<it>{_PERSON})"
        ),
        "en-fr-relative": (
            r"\b(?i:my|her|his|our|ma|mon|sa|son) (?i:son|daughter|wife|husband|mother|father|fils|fille|mari|épouse|"
            rf"mère|père),? (?P<it>(?=.[a-zà-ÿ]){_PERSON})"
        ),
        "cued-initials": rf"\b(?i:initials|initiales)[ :]{{1,3}}(?P<it>(?:[{_UPPER}][. -]{{0,2}}){{1,2}}[{_UPPER}])\b",
        "ko-title": (
            rf"(?<![가-힣])(?!{_KOREAN_COMMON} )(?P<it>{_KOREAN_NAME})"
            r"(?= ?(?:씨|님|환자|선생|교수|원장|약사|간호사|의사)|\((?:[남여MF]|\d{1,3}세))(?<!선생)(?<!원장)(?<!약사)"
        ),
        "ko-cued-name": r"(?:성명|이름|환자명|보고자명?|담당의)(?: ?: ?|은 )(?P<it>[가-힣]{2,3})",
        "ko-masked-name": rf"(?<![가-힣])[{_SURNAMES}](?:[○◯OoXx*]{{2}}|[○◯O*][가-힣]|모(?= ?씨))",
    },
}
RULES = tuple(
    Rule(name, kind, re.compile(pattern)) for kind, named in _PATTERNS.items() for name, pattern in named.items()
)
