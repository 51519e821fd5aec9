"""The tables as they are today. Every change to them comes with a migration. `search.py` has the index."""

import sqlalchemy
from sqlalchemy import JSON, BigInteger, Boolean, Column, Float, ForeignKey, Index, Integer, MetaData, Table, text

metadata = MetaData()


class _TextWithNul(sqlalchemy.TypeDecorator[str]):
    """PostgreSQL cannot store NUL, which damaged reports hold. A noncharacter stands in for it."""

    impl = sqlalchemy.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: object) -> str | None:
        return value and value.replace("\0", "\ufdd0")

    def process_result_value(self, value: str | None, dialect: object) -> str | None:
        return value and value.replace("\ufdd0", "\0")


Text = sqlalchemy.Text().with_variant(_TextWithNul(), "postgresql")


def _case(primary_key: bool = False, index: bool = False) -> Column[int]:
    return Column("case", Integer, ForeignKey("cases.number"), nullable=False, primary_key=primary_key, index=index)


# One row a case. Everything after `stage` is derived from the other tables, so that the queue is one quick query.
cases = Table(
    "cases",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("source_id", Text, nullable=False),
    # What a follow-up is matched on. Empty where the source's ids are not unique everywhere.
    Column("identity", Text, index=True),
    Column("revision", Integer, nullable=False),
    Column("stage", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("priority", Float, nullable=False),
    Column("concern", Text, nullable=False),
    Column("serious", Boolean, nullable=False),
    Column("beyond_ticks", Boolean, nullable=False),
    Column("bleeding", Boolean, nullable=False),
    Column("due", Text),
    Column("received", Text),
    Column("patient", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("assignee", Text),
    Column("usefulness", Float, nullable=False, server_default="0"),
    # In the site's pattern. It is given once, and is not derived.
    Column("case_number", Text),
    Column("reminder", Text),  # the first day on which an unanswered follow-up letter is to be chased
    Column("age", Float),
    Column("drugs", Text),
    Column("reactions", Text),
    Column("signer", Text),  # of a case that awaits approval or was sent back
    Column("days_late", Integer),  # of a submitted case
    Index("cases_by_signer", "signer", "status"),
    Index("cases_by_case_number", "case_number", unique=True),
    Index("cases_by_status", "status"),
    Index("cases_by_stage", "stage", "priority"),
)

# A possibly serious case whose clock is unknown may be overdue already, so it sorts before every date.
URGENCY = text("coalesce(due, CASE WHEN serious THEN '0' ELSE '9' END)")
RECENCY = text("coalesce(received, '0') DESC")
ID_LENGTH = text("length(source_id)")
AGE = text("coalesce(age, 999)")
DRUGS, REACTIONS = (text(f"({name} IS NULL), lower(substr({name}, 1, 30))") for name in ("drugs", "reactions"))
# Each holds all that the queue filters on, so that a long queue is listed without being sorted or its rows decrypted.
_FILTERED = cases.c["status", "serious", "beyond_ticks", "bleeding", "due", "assignee"]
Index("cases_by_risk", cases.c.priority.desc(), cases.c.number, *_FILTERED)
Index("cases_by_due", URGENCY, cases.c.priority.desc(), cases.c.number, *_FILTERED)
Index("cases_by_received", RECENCY, cases.c.number, *_FILTERED)
Index("cases_by_id", ID_LENGTH, cases.c.source_id, cases.c.number, *_FILTERED)
Index("cases_by_age", AGE, cases.c.number, *_FILTERED)
Index("cases_by_drugs", DRUGS, cases.c.number, *_FILTERED)
Index("cases_by_reactions", REACTIONS, cases.c.number, *_FILTERED)
Index("cases_by_usefulness", cases.c.usefulness.desc(), cases.c.number, *_FILTERED)

# Each report as it was imported. Never changed.
versions = Table(
    "versions",
    metadata,
    _case(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("fingerprint", Text, nullable=False, index=True),
    Column("origin", Text, nullable=False),
    Column("record", sqlalchemy.Text, nullable=False),
)

# The bytes of originals and attachments, packed with zlib. Never changed.
file_contents = Table(
    "file_contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("packed", sqlalchemy.LargeBinary, nullable=False),
)

# What each version came as: a file, a mail with its attachments, or its own rows or message. Never changed.
originals = Table(
    "originals",
    metadata,
    _case(primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    sqlite_with_rowid=False,
)

# Further digests that a stored report is recognised by when it is read differently. See `report_identity.py`.
report_keys = Table(
    "report_keys",
    metadata,
    Column("key", Text, primary_key=True),
    _case(primary_key=True),
    Column("version", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# What a pack made of a case's text. Never changed; the latest of each kind counts.
suggestions = Table(
    "suggestions",
    metadata,
    Column("number", Integer, primary_key=True),
    _case(index=True),
    Column("kind", Text, nullable=False),
    Column("pack", Text, nullable=False),
    Column("body", sqlalchemy.Text, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    _case(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("at", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("case", Integer, ForeignKey("cases.number"), index=True),
    Column("kind", Text, nullable=False),
    # The sentence is for searching and for inspectors. The program reads `command`, the Action as JSON.
    Column("action", Text, nullable=False),
    Column("changes", sqlalchemy.Text, nullable=False),
    Column("reason", Text),
    Column("pack", Text),
    Column("command", sqlalchemy.Text),
    Column("digest", Text, nullable=False),
)

# Derived too: names for the queue's filters, and figures for the overview.
findings = Table(
    "findings",
    metadata,
    _case(primary_key=True),
    Column("drugs", Text, nullable=False),
    Column("reactions", Text, nullable=False),
    Column("accepted", Integer, nullable=False),
    Column("corrected", Integer, nullable=False),
    Column("rejected", Integer, nullable=False),
    Column("added", Integer, nullable=False),
    Column("filled_before", Integer, nullable=False),
    Column("filled_after", Integer, nullable=False),
    Column("main_drug", Text),
    Column("drug_terms", Text),
    Column("reaction_terms", Text),
)

# Derived, for signals and reports. `pairs.py` says which rows a case has, and `app/signals/pairs.py` what they hold.
counted_cases = Table(
    "counted_cases",
    metadata,
    _case(primary_key=True),
    Column("signed", Boolean, primary_key=True),
    Column("latest", Boolean, nullable=False),
    Column("signed_at", Text),
    Column("received", Text),
    Column("day_zero", Text),
    Column("age", Float),
    Column("sex", Text),
    Column("report_type", Text),
    Column("serious", Boolean, nullable=False),
    Column("died", Boolean, nullable=False),
    Column("completeness", Float, nullable=False),
    Column("lots", Text, nullable=False),
    Column("unlabelled", Text, nullable=False),
    Column("drugs", Text, nullable=False),
    Column("reactions", Text, nullable=False),
    sqlite_with_rowid=False,
)

pairs = Table(
    "pairs",
    metadata,
    _case(primary_key=True),
    Column("signed", Boolean, primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("drug", Text, nullable=False),
    Column("product", Text, nullable=False),
    Column("reaction", Text, nullable=False),
    Column("reaction_code", Text),
    Column("serious", Boolean, nullable=False),
    Column("outcome", Text),
    Column("first_dose", Text),
    Column("onset", Text),
    Column("days_to_onset", Integer),
    Column("lots", Text),
    Column("expected", Boolean),
    Column("dechallenge", Boolean),
    sqlite_with_rowid=False,
)

# Public reports that the site's cases are compared with, a row for each file or folder. See `backgrounds.py`.
backgrounds = Table(
    "backgrounds",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("about", sqlalchemy.Text, nullable=False),
    Column("packed", sqlalchemy.LargeBinary, nullable=False),
)

# Derived from the dictionaries: the proposal for each wording, and the wordings of each case. See `codings.py`.
codings = Table(
    "codings",
    metadata,
    Column("key", Text, primary_key=True),
    Column("coding", sqlalchemy.Text, nullable=False),
)

wordings = Table(
    "wordings",
    metadata,
    _case(primary_key=True),
    Column("edition", Integer, nullable=False),
    Column("wordings", sqlalchemy.Text, nullable=False),
)

# Kept in runs of cases, so that an import rewrites the pages of the last run and not those of the whole table.
CASES_IN_A_RUN = 8192
match_keys = Table(
    "match_keys",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    _case(primary_key=True),
    sqlite_with_rowid=False,
)

exports = Table(
    "exports",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("file", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("draft", Boolean, nullable=False),
    Column("batch", Text, nullable=False),
    Column("receiver", Text),
)

exported = Table(
    "exported",
    metadata,
    Column("export", Integer, ForeignKey("exports.number"), primary_key=True),
    _case(primary_key=True, index=True),
    Column("version", Integer, nullable=False),
    Column("signed_at", Text),
    Column("message_id", Text, nullable=False, index=True),
)

# `settings`, each loaded dictionary, and the code last chosen for each wording.
site = Table(
    "site",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", sqlalchemy.Text, nullable=False),
)
