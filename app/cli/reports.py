"""Commands that write periodic reports."""

from functools import partial
from typing import Annotated

import typer

from app.cli.console import printable, progress, tell, update_bar
from app.cli.options import Output, Where
from app.errors import UserError
from app.reports.request import TITLES, Grouping, Kind, Request
from resources.translations import tr, tr_context
from resources.translations.language import LANGUAGES

commands = typer.Typer()


@commands.command(help=tr("Write a periodic report, as Excel or PDF by the file's name."))
def report(
    where: Where,
    output: Output,
    kind: Annotated[Kind | None, typer.Argument(help=tr("Leave it out with --again."))] = None,
    product: Annotated[str | None, typer.Option(help=tr("A name or a substance."), show_default=tr("all"))] = None,
    since: Annotated[str, typer.Option(help=tr("The period's first day, month or year."))] = "",
    until: Annotated[str, typer.Option(help=tr("Its last day, month or year."), show_default=tr("the cut-off"))] = "",
    as_of: Annotated[
        str, typer.Option(help=tr("Count the cases as they were on this day."), show_default=tr("now"))
    ] = "",
    by: Annotated[Grouping, typer.Option(help=tr("For the summary."))] = "ward",
    again: Annotated[
        str | None, typer.Option(help=tr("The id of a report to make again, with the same figures."))
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(
            help=tr("The file's language: {languages}.", languages=", ".join(LANGUAGES)), show_default=tr("your own")
        ),
    ] = None,
) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import make_report
    from app.operations.coding import Coder
    from app.reports.periods import typed_day
    from app.reports.tables import as_text

    if bool(kind) == bool(again) or (again and (product or since or until or as_of)):
        raise UserError(
            tr("Name one of {kinds}. Or give --again alone, with an earlier report's id.", kinds=", ".join(TITLES))
        )
    if language and language not in LANGUAGES:
        raise UserError(tr("Choose one of: {choices}.", choices=", ".join(LANGUAGES)))
    with open_workspace(where) as workspace:
        make_report.check_target(workspace, output)
        maker, order = make_report.ReportMaker(Coder(workspace)), workspace.settings.date_order
        with progress(tr("Reading"), unit=tr_context("unit", "cases")) as bar:
            if kind:
                request = Request(kind, product, typed_day(since, order), typed_day(until, order, last=True), by)
                made = maker.make(request, typed_day(as_of, order, last=True), partial(update_bar, bar))
            else:
                made = maker.again(again or "", partial(update_bar, bar))
        with progress(tr("Writing"), unit=tr_context("unit", "rows")) as bar:
            make_report.write(workspace, made, output, partial(update_bar, bar), language)
    tell(made.contents.needs or None)
    print(f"{made.title} {made.id}: {made.subject}")
    for label, figure in (*made.contents.counts, *made.contents.remarks):
        print(f"{as_text(figure):>9}  {label}")


@commands.command(help=tr("List the reports that were written, newest first."))
def reports(where: Where) -> None:
    from app.cli.workspace_login import open_workspace
    from app.operations import make_report
    from app.reports.report import subject_of

    with open_workspace(where) as workspace:
        for each in make_report.saved(workspace):
            line = (
                f"{each.id}  {each.at[:10]}  {TITLES[each.request.kind]:18}  {subject_of(each.request, each.cut_off)}"
            )
            cut_off = tr("cut-off {day}", day=each.cut_off.day)
            print(printable(f"{line}  {cut_off}  {each.by}"))
