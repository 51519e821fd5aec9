"""What is extracted: the entity types, their labels, and the relations that may join them."""

FINDINGS = ("ade", "disease")
DRUG_ATTRIBUTES = ("dose", "form", "route", "frequency", "duration", "condition", "lot", "action")
FINDING_ATTRIBUTES = ("severity", "body_site", "seriousness", "outcome", "hospitalisation", "duration")

# The types that are tagged word by word. `causality` covers whole sentences, so it stands apart.
TYPES = (
    *FINDINGS,
    "drug",
    *DRUG_ATTRIBUTES,
    "date",
    "age",
    "sex",
    "weight",
    "test_name",
    "test_result",
    "procedure",
    "body_site",
    "severity",
    "seriousness",
    "hospitalisation",
    "outcome",
)

# Words that give one field of the case, such as the reporter's name. Rules find them, and no model learns them.
PARTICULAR = "particular"

ASSERTIONS = ("occurred", "negated", "hypothetical", "other_person", "contraindicated")
ASSERTED = (*FINDINGS, "drug", "outcome", "seriousness", "hospitalisation", "action", "age", "sex")
ROLES = ("suspect", "interacting", "concomitant", "treatment", "past", "not_administered")
SUSPECT_ROLES = ROLES[:2]
KINDS = ("compound", "product", "group")
CATEGORIES = ("certain", "probable", "possible", "unlikely", "conditional", "unassessable")

# The types whose `value` is one of a few words.
CHOICES = {
    "action": ("withdrawn", "reduced", "increased", "unchanged", "restarted"),
    "outcome": ("recovered", "recovering", "not_recovered", "sequelae", "fatal", "unknown"),
    "seriousness": (
        "life_threatening",
        "disability",
        "congenital_anomaly",
        "medically_important",
        "serious",
        "non_serious",
    ),
    "hospitalisation": ("admitted", "prolonged", "discharged", "emergency", "unrelated"),
}

# What the model says of a span beyond its type: (key, the types that carry it, its values).
LABELS: tuple[tuple[str, tuple[str, ...], tuple[str | bool, ...]], ...] = (
    ("assertion", ASSERTED, ASSERTIONS),
    ("role", ("drug",), ROLES),
    ("kind", ("drug",), KINDS),
    ("bleeding", FINDINGS, (False, True)),
    ("uncertain", FINDINGS, (False, True)),
    *(("value", (name,), values) for name, values in CHOICES.items()),
)
LABEL_WIDTHS = [len(values) for _, _, values in LABELS]

DATE_RELATIONS = ("start_of", "stop_of", "ongoing_at", "increase_of", "decrease_of")
DATED = ("drug", *FINDINGS, "test_name", "hospitalisation")
FRAME_PARTS = (*DRUG_ATTRIBUTES, "date")

# Each relation with its (head types, tail types).
SIGNATURES: dict[str, tuple[tuple[tuple[str, ...], tuple[str, ...]], ...]] = {
    "attribute_of": (
        (DRUG_ATTRIBUTES, ("drug",)),
        (FINDING_ATTRIBUTES, FINDINGS),
        (("test_result",), ("test_name",)),
    ),
    "caused_by": ((("ade",), ("drug",)),),
    "indication_of": ((FINDINGS, ("drug",)),),
    **dict.fromkeys(DATE_RELATIONS, ((("date",), DATED),)),
    "alternative_cause_of": ((("disease", "procedure", "drug"), ("ade",)),),
    "evidence_of": ((("test_name",), ("ade",)),),
    "same_as": ((FINDINGS, FINDINGS), (("drug",), ("drug",))),
    "same_frame": ((FRAME_PARTS, FRAME_PARTS),),
}
RELATIONS = tuple(SIGNATURES)
# These are decided over the whole report, by the case model.
CASE_SIGNATURES = {
    "sign_of": ((("ade",), ("ade",)),),
    "assesses": ((("causality",), ("drug", "ade")),),
}
LINKS = SIGNATURES | CASE_SIGNATURES

OUTCOMES = ("death", "hospitalisation", "er_visit", "life_threatening", "disability")
LANGUAGES = ("en", "fr", "ko")


def may_link(relation: str, head: str, tail: str) -> bool:
    """Whether the scheme allows this relation from an entity of type `head` to one of type `tail`."""
    return any(head in heads and tail in tails for heads, tails in LINKS[relation])
