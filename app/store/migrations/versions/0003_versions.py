"""Keys that recognise a report when it is read differently, and deadlines and folded words by today's rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

from app import duplicates
from app.case import numbering
from app.case.model import Case
from app.settings import LabelledReaction, Product
from app.store import case_numbers, codings, search, site
from app.store.report_identity import text_key
from app.store.tables import CASES_IN_A_RUN
from app.terminology.lexicon import Lexicon
from inference.text.folding import fold_key

revision = "0003"
down_revision = "0002"


class _Report(msgspec.Struct):
    source: str
    id: str
    narrative: str


def upgrade() -> None:
    keys = op.create_table(
        "report_keys",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("case", sa.Integer(), sa.ForeignKey("cases.number"), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("key", "case", "version"),
        sqlite_with_rowid=False,
    )
    # Earlier entries are sealed as they are, and get none.
    op.add_column("audit", sa.Column("command", sa.Text()))
    op.drop_column("findings", "indications")
    op.drop_column("findings", "doubt")
    # It is filled when the queue's rows are worked out anew.
    op.add_column("findings", sa.Column("main_drug", sa.Text()))
    connection = op.get_bind()
    last = connection.scalar(sa.text("SELECT max(number) FROM cases")) or 0
    some = sa.text(
        'SELECT "case", number, origin, record FROM versions WHERE "case" > :done AND "case" <= :done + 1000'
    )
    for done in range(0, last, 1000):
        rows = []
        for case, version, origin, record in connection.execute(some, {"done": done}).all():
            report = msgspec.json.decode(record, type=_Report)
            key = text_key(report.source, report.id, report.narrative, origin)
            rows.append({"key": key, "case": case, "version": version})
        op.bulk_insert(keys, rows)
    refold(connection)
    _add_originals()
    _add_coding(connection)
    _add_inbox_columns()
    _add_pairs()
    op.add_column("cases", sa.Column("signer", sa.Text()))
    op.add_column("cases", sa.Column("days_late", sa.Integer()))
    op.create_index("cases_by_signer", "cases", ["signer", "status"])
    _number_cases(connection, last)
    if last:
        op.execute("DELETE FROM site WHERE key = 'restated'")
        op.execute("INSERT INTO site (key, value) VALUES ('restated', '0')")
    if connection.dialect.name == "postgresql":
        _grant_as_for_versions()


def _add_inbox_columns() -> None:
    """They are filled when the queue's rows are worked out anew."""
    op.add_column("cases", sa.Column("reminder", sa.Text()))
    for name, kind, order in (
        ("age", sa.Float(), "coalesce(age, 999)"),
        ("drugs", sa.Text(), "(drugs IS NULL), lower(substr(drugs, 1, 30))"),
        ("reactions", sa.Text(), "(reactions IS NULL), lower(substr(reactions, 1, 30))"),
    ):
        op.add_column("cases", sa.Column(name, kind))
        filtered = "status, serious, beyond_ticks, bleeding, due, assignee"
        op.execute(f"CREATE INDEX cases_by_{name} ON cases ({order}, number, {filtered})")


def _add_pairs() -> None:
    """They are filled when the queue's rows are worked out anew."""
    op.add_column("findings", sa.Column("drug_terms", sa.Text()))
    op.add_column("findings", sa.Column("reaction_terms", sa.Text()))
    op.create_table(
        "counted_cases",
        sa.Column("case", sa.Integer(), sa.ForeignKey("cases.number"), primary_key=True),
        sa.Column("signed", sa.Boolean(), primary_key=True),
        sa.Column("latest", sa.Boolean(), nullable=False),
        sa.Column("signed_at", sa.Text()),
        sa.Column("received", sa.Text()),
        sa.Column("day_zero", sa.Text()),
        sa.Column("age", sa.Float()),
        sa.Column("sex", sa.Text()),
        sa.Column("report_type", sa.Text()),
        sa.Column("serious", sa.Boolean(), nullable=False),
        sa.Column("died", sa.Boolean(), nullable=False),
        sa.Column("completeness", sa.Float(), nullable=False),
        sa.Column("lots", sa.Text(), nullable=False),
        sa.Column("unlabelled", sa.Text(), nullable=False),
        sa.Column("drugs", sa.Text(), nullable=False),
        sa.Column("reactions", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pairs",
        sa.Column("case", sa.Integer(), sa.ForeignKey("cases.number"), primary_key=True),
        sa.Column("signed", sa.Boolean(), primary_key=True),
        sa.Column("place", sa.Integer(), primary_key=True),
        sa.Column("drug", sa.Text(), nullable=False),
        sa.Column("product", sa.Text(), nullable=False),
        sa.Column("reaction", sa.Text(), nullable=False),
        sa.Column("reaction_code", sa.Text()),
        sa.Column("serious", sa.Boolean(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("first_dose", sa.Text()),
        sa.Column("onset", sa.Text()),
        sa.Column("days_to_onset", sa.Integer()),
        sa.Column("lots", sa.Text()),
        sa.Column("expected", sa.Boolean()),
        sa.Column("dechallenge", sa.Boolean()),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "backgrounds",
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("about", sa.Text(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
    )


def _add_coding(connection: sa.Connection) -> None:
    """The tables are filled in the background. Each typed label becomes a product, and the last for a drug counts."""
    op.create_table(
        "codings", sa.Column("key", sa.Text(), primary_key=True), sa.Column("coding", sa.Text(), nullable=False)
    )
    op.create_table(
        "wordings",
        sa.Column("case", sa.Integer(), sa.ForeignKey("cases.number"), primary_key=True),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("wordings", sa.Text(), nullable=False),
    )
    settings = msgspec.json.decode(site.get(connection, "settings") or "{}")
    if labels := {fold_key(label["drug"]): label for label in settings.pop("labels", ())}:
        products = [
            Product((e["drug"],), label_version=e["version"], reactions=tuple(map(LabelledReaction, e["reactions"])))
            for e in labels.values()
        ]
        settings["products"] = Lexicon(codings.dictionaries(connection)).with_coded_labels(products)
        site.put(connection, "settings", settings)
    if site.keys(connection, "dictionary/"):
        codings.start_edition(connection)


def _add_originals() -> None:
    op.create_table(
        "file_contents",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "originals",
        sa.Column("case", sa.Integer(), sa.ForeignKey("cases.number"), primary_key=True),
        sa.Column("version", sa.Integer(), primary_key=True),
        sa.Column("place", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )


def _number_cases(connection: sa.Connection, last: int) -> None:
    """In the usual pattern, by the year in which each was imported."""
    op.add_column("cases", sa.Column("case_number", sa.Text()))
    some = sa.text(
        'SELECT "case", min(at) FROM audit WHERE "case" > :done AND "case" <= :done + 1000 GROUP BY 1 ORDER BY 1'
    )
    counts = Counter[str]()
    for done in range(0, last, 1000):
        rows = []
        for case, at in connection.execute(some, {"done": done}).all():
            counts[series := numbering.series(numbering.USUAL, int(at[:4]))] += 1
            rows.append({"case": case, "given": numbering.numbered(series, counts[series])})
        if rows:
            connection.execute(sa.text("UPDATE cases SET case_number = :given WHERE number = :case"), rows)
    for series, count in counts.items():
        site.put(connection, case_numbers.counter(series), count)
    op.create_index("cases_by_case_number", "cases", ["case_number"], unique=True)


def refold(connection: sa.Connection) -> None:
    """Folding now parts ligatures and drops invisible signs, and the names that the queue filters by lose accents."""
    last = connection.scalar(sa.text("SELECT max(number) FROM cases")) or 0

    def beyond_ascii(columns: str, table: str, case: str = '"case"') -> Iterator[Sequence[Any]]:
        some = sa.text(f"SELECT {case}, {columns} FROM {table} WHERE {case} > :done AND {case} <= :done + 1000")
        for done in range(0, last, 1000):
            yield from (row for row in connection.execute(some, {"done": done}).all() if not "".join(row[1:]).isascii())

    for case, words in beyond_ascii("words", "search", "rowid"):
        if fold_key(words).split() != words.split():
            search.update(connection, {case: fold_key(words)})
    change = sa.text('UPDATE findings SET drugs = :drugs, reactions = :reactions WHERE "case" = :case')
    for case, *names in beyond_ascii("drugs, reactions", "findings"):
        drugs, reactions = ("\n".join(map(fold_key, each.splitlines())) for each in names)
        connection.execute(change, {"drugs": drugs, "reactions": reactions, "case": case})
    for case, record in beyond_ascii("record", "versions"):
        keys = duplicates.keys(msgspec.json.decode(record, type=Case))
        search.add_keys(connection, ((case // CASES_IN_A_RUN, key, case) for key in keys))
    for old in site.keys(connection, "code/"):
        if site.get(connection, new := fold_key(old)) is None:
            connection.execute(sa.text("UPDATE site SET key = :new WHERE key = :old"), {"new": new, "old": old})


def _grant_as_for_versions() -> None:
    op.execute("""
        DO $$ DECLARE reviewer text; BEGIN
            FOR reviewer IN
                SELECT CAST(CAST(grantee AS regrole) AS text) FROM pg_class, aclexplode(relacl)
                WHERE pg_class.oid = CAST('versions' AS regclass) AND privilege_type = 'INSERT' AND grantee <> 0
            LOOP EXECUTE 'GRANT SELECT, INSERT ON report_keys, file_contents, originals TO ' || reviewer;
                EXECUTE 'GRANT SELECT, INSERT, UPDATE, DELETE ON codings, wordings TO ' || reviewer;
                EXECUTE 'GRANT SELECT, INSERT, UPDATE, DELETE ON counted_cases, pairs, backgrounds TO ' || reviewer;
            END LOOP;
        END $$""")
