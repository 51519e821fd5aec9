"""Imports, analyses, edits, signs and exports, in the language of its process: `python -m tests.app.day_of_work OUT`.

It runs in a process of its own because threads and caches then speak that language too.
"""

import json
import os
import shutil
import sys
from contextlib import redirect_stdout, suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import select

from app import cli
from app.case.model import Quantity
from app.errors import UserError
from app.intake.watched_files import SETTLE
from app.operations import (
    analyse_cases,
    back_up,
    code_lists,
    export_audit_trail,
    export_cases,
    import_files,
    import_records,
    make_report,
    related_cases,
    watch_folder,
)
from app.operations.coding import Coder
from app.reports.request import Request
from app.review.causality_matrix import Matrix
from app.review.verbs import causality, criteria, form, spans, status
from app.settings import Settings
from app.store import audit, queue, tables
from app.store.login import Login
from app.store.workspace import Workspace

_SAVED = Path(__file__).with_name("intake") / "saved"
_STORY = "A 71-year-old woman took warfarin 5 mg daily from 2 March 2024, and was admitted with melaena on 9 March."
_EVENT = {
    "resourceType": "AdverseEvent",
    "id": "F1",
    "actuality": "potential",
    "date": "last spring",
    "event": {"text": "Rash"},
    "subject": {"reference": "Patient/absent"},
    "seriousness": {"text": "hard to say"},
}
FILES = {
    "ward.csv": "Case id,Age,Weight,Onset,Country,Drug,Dose,Reaction,Outcome,Narrative,\n"
    f"W1,71,60 kg,04/05/2023,Corée du Sud,warfarin,5 mg,melaena,recovered,{_STORY.replace(',', '')},spare\n"
    "W1,71,61.5 kg,soon,NA,aspirin,1.500 mg,rash,died,,\n"
    "W2,old,,2099-01-01,Atlantis,ramipril,10 mg,cough,perhaps,Toux sous ramipril depuis 3 semaines.,\n"
    "W3,,,,,,,,,,\n",
    "letter.txt": f"{_STORY}\n\nKind regards,\nDr Ada Quill, pharmacist\nNorth Clinic, Lisbon, Portugal",
    "korean.txt": "68세 남자 환자가 아목시실린 500 mg 복용 2일 후 두드러기가 발생하여 입원하였다.",
    "mail.eml": "From: Ben Marsh <ben@example.org>\nTo: safety@example.org\nSubject: Hives\n"
    'Content-Type: multipart/mixed; boundary="b"\n\n--b\n\nHives after ibuprofen.\n'
    '--b\nContent-Disposition: attachment; filename="note.xyz"\n\n?\n--b--\n',
    "event.json": json.dumps(_EVENT),
    "openfda.json": '{"safetyreportid": "7", "fulfillexpeditecriteria": "1", "patient": {"patientonsetage": "x", '
    '"drug": [{"medicinalproduct": "DIGOXIN", "drugcharacterization": "1", "drugauthorizationnumb": "9"}], '
    '"reaction": [{"reactionmeddrapt": "Nausea", "reactionoutcome": "5"}]}}',
    "2020VAERSDATA.csv": "VAERS_ID,RECVDATE,STATE,AGE_YRS,SYMPTOM_TEXT,DIED,V_ADMINBY,HISTORY\n"
    "11,01/25/2020,TX,four,Fever after the vaccine.,,PHM,asthma\n",
    "broken.pdf": "No PDF.",
}


def _work(workspace, out):
    inbox, watched = out / "inbox", out / "watched"
    shutil.copytree(_SAVED, inbox, ignore=shutil.ignore_patterns("formats.*", "*.doc", "*.ods", "*.xls"))
    watched.mkdir()
    for name, text in FILES.items():
        (inbox / name).write_text(text, "utf-8")
    site = Settings("Test Hospital", "FR", "health_professional", "SENDER", "RECEIVER", device="cpu")
    workspace.change_settings(replace(site, watched_folder=str(watched)))
    summary = import_files.import_paths(workspace, [inbox], day_zero="2024-03-12")
    (watched / "late.csv").write_text("Case id,Onset,Narrative\nL1,never,Itch after codeine.\nL2,,\n", "utf-8")
    watcher = watch_folder.FolderWatcher(workspace)
    watcher.look(0), watcher.look(SETTLE)
    (out / "routes.csv").write_text("Code,Term\n20053000,Oral use\n", "utf-8")
    code_lists.load(workspace, out / "routes.csv", "edqm_routes", "1")

    def change(number, verb, reason=None):
        review = workspace.review(number)
        return workspace.apply(review, verb(review), reason)

    import_records.typed_follow_up(workspace, workspace.review(1), "She has since recovered.", "2024-03-20")
    import_records.merge_as_follow_up(workspace, workspace.review(2), workspace.review(3))
    related_cases.copy(workspace, workspace.review(4))
    with analyse_cases.analyser_for(workspace) as analyser:
        list(analyse_cases.analyse(workspace, analyser))
    for number in summary.new[2:]:
        typed = {"weight": Quantity(60.5, "kg"), "sex": "female"}
        change(number, lambda review, typed=typed: form.set_fields(review, review.items["patient"][0], typed))
        workspace.redo(workspace.undo(workspace.review(number))[0])
        if workspace.review(number).open_items:
            change(number, lambda review: spans.accept_items(review, review.open_items))
        if Matrix(workspace.review(number)).open_cells():
            change(number, lambda review: causality.take_proposals(review, Matrix(review).open_cells(), "Ada"))
        with suppress(UserError):  # a few need more of a reviewer, and stay open
            change(number, criteria.confirm, "As the report says.")
            change(number, lambda review: status.sign_off(review, workspace.reviewer))
    signed = queue.with_status(workspace, "signed_off")
    assert len(signed) > 3
    change(signed[0], lambda review: status.submit(review, date(2024, 4, 30), "R-1"))
    for kind, name in {"e2b-r3": "r3.xml", "e2b-r2": "r2.xml", "xlsx": "cases.xlsx", "cioms": "forms.pdf"}.items():
        export_cases.export(workspace, export_cases.ExportRequest(kind, out / name, draft=True))
    export_cases.export(workspace, export_cases.ExportRequest("annotations", out / "labels.jsonl"))
    make_report.write(workspace, make_report.ReportMaker(Coder(workspace)).make(Request("listing")), out / "list.xlsx")
    export_audit_trail.export_trail(workspace, audit.AuditFilter(), out / "trail.xlsx")
    notices = watch_folder.notices(workspace).translated()
    return {
        "backup": back_up.run_now(workspace).about.why,
        "said": [*summary.warnings, *(each.cause for each in summary.failures)],
        "notices": [*notices.warnings, *(each.cause for each in notices.failures)],
    }


def _command(*arguments):
    sys.argv = ["caselight-cli", *arguments]
    with suppress(SystemExit):
        cli.cli()


def main(out):
    os.chdir(out)
    with Workspace("workspace", Login(encrypt=False), create=True) as workspace:
        found = _work(workspace, out)
        with workspace.database.reading() as connection:
            found["rows"] = {
                name: [repr(tuple(row)) for row in connection.execute(select(table).order_by(*table.primary_key))]
                for name, table in tables.metadata.tables.items()
            }
    Path("found.json").write_text(json.dumps(found))
    Path("texts.jsonl").write_text(json.dumps({"id": "1", "text": FILES["letter.txt"]}))
    with Path("list.jsonl").open("w") as listed, redirect_stdout(listed):
        _command("list", "-w", "workspace", "--json")
    for name in ("analyse", "propose"):
        _command(name, "texts.jsonl", "--device", "cpu", "-o", f"{name}.jsonl")
    _command("signals", "-w", "workspace", "-o", "signals.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
