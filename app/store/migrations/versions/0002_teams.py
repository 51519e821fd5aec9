"""Assigned cases, how useful a case is to review, and indexes for the queue's orders."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("cases", sa.Column("assignee", sa.Text()))
    op.add_column("cases", sa.Column("usefulness", sa.Float(), nullable=False, server_default="0"))
    op.add_column("findings", sa.Column("indications", sa.Text(), nullable=False, server_default=""))
    op.add_column("findings", sa.Column("doubt", sa.Float(), nullable=False, server_default="0"))
    op.drop_index("cases_by_status")
    op.create_index("cases_by_status", "cases", ["status"])
    for name, order in (
        ("risk", "priority DESC"),
        ("due", "coalesce(due, CASE WHEN serious THEN '0' ELSE '9' END), priority DESC"),
        ("received", "coalesce(received, '0') DESC"),
        ("id", "length(source_id), source_id"),
        ("usefulness", "usefulness DESC"),
    ):
        filtered = "status, serious, beyond_ticks, bleeding, due, assignee"
        op.execute(f"CREATE INDEX cases_by_{name} ON cases ({order}, number, {filtered})")
    op.execute("""
        INSERT INTO site (key, value)
        SELECT 'last_digest', '"' || digest || '"' FROM audit ORDER BY number DESC LIMIT 1""")
    op.rename_table("match_keys", "old_keys")
    op.create_table(
        "match_keys",
        sa.Column("run", sa.Integer(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("case", sa.Integer(), sa.ForeignKey("cases.number"), nullable=False),
        sa.PrimaryKeyConstraint("run", "key", "case", name="match_keys_by_run"),
        sqlite_with_rowid=False,
    )
    op.execute('INSERT INTO match_keys SELECT "case" / 8192, key, "case" FROM old_keys ORDER BY 1, 2, 3')
    op.drop_table("old_keys")
