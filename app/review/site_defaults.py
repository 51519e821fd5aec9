"""The site's usual country, report type and reporter, proposed where a report gives none.

They are in no case and no export until the reviewer takes them.
"""

from app.case.fields import FIELDS, Value
from app.case.model import Case
from app.case.problems import Problem
from app.errors import UserError
from app.review.actions import Action
from app.review.decisions import Change
from app.review.state import Review
from app.review.verbs import form
from app.review.wording import spoken
from app.settings import Settings
from inference.text.rule_files import by_language
from resources.translations import tr

# By section, and then by field.
Defaults = dict[str, dict[str, Value]]


def usual(settings: Settings) -> Defaults:
    reporter = {spec.name: getattr(settings.reporter, spec.name) for spec in FIELDS["reporter"]}
    reporter["country"] = reporter["country"] or settings.country
    return _known({"report": {"report_type": settings.report_type}, "reporter": reporter})


def _of_vaers(case: Case) -> Defaults:
    """VAERS knows its reporters and does not publish them, so it stands for them. They are never the site's own."""
    country = None if case.notes.get("State") == "FR" else "US"  # its mark for a foreign report
    return _known({"report": {"report_type": "spontaneous"}, "reporter": {"organisation": "VAERS", "country": country}})


def proposed(review: Review) -> Defaults:
    """A field that the narrative suggests, or that the reviewer has cleared, is not empty."""
    report, reporter = review.items["report"][0], review.items["reporter"][0]
    site = _of_vaers(review.imported) if review.imported.source == "VAERS" else usual(review.settings)
    report_values = {name: value for name, value in site.get("report", {}).items() if name not in report.entries}
    # Half of the site's reporter and half of the report's would be a person who does not exist.
    named = reporter.entries.keys() - {"country"}
    reporter_values = {} if named else dict(site.get("reporter", {}))
    reporter_values["country"] = site.get("reporter", {}).get("country")
    # A report from abroad is not given the site's country.
    origin = report.value("country")
    spoken_in = by_language("words").get(review.conventions[0] or "", {}).get("countries", ())
    foreign = spoken_in and reporter_values["country"] not in spoken_in
    if foreign:  # a language of one country says which
        reporter_values["country"] = spoken_in[0] if len(spoken_in) == 1 else None
    if "country" in reporter.entries or origin not in (None, reporter_values["country"]):
        del reporter_values["country"]
    return _known({"report": report_values, "reporter": reporter_values})


def settles(defaults: Defaults, problem: Problem) -> bool:
    """Any value but a country makes a reporter identifiable."""
    given = defaults.get(problem.section or "", {})
    unidentified = (problem.section, problem.field) == ("reporter", "qualification") and not problem.element
    return problem.field in given or (unidentified and bool(given.keys() - {"country"}))


def describe(defaults: Defaults) -> str:
    return ", ".join(
        f"{spec.inner_label} {spoken(spec, values[spec.name])}"
        for section, values in defaults.items()
        for spec in FIELDS[section]
        if spec.name in values
    )


def take(review: Review) -> Change:
    if not (defaults := proposed(review)):
        raise UserError(tr("The site has no usual value that this case lacks. Set them in the settings."))
    changes = (form.set_fields(review, review.items[name][0], values, False) for name, values in defaults.items())
    fields = tuple(f"{section}.{name}" for section, values in defaults.items() for name in values)
    values = {key: value for change in changes for key, value in change.values.items()}
    return Change(Action.of("use_defaults", fields=fields), values)


def _known(defaults: Defaults) -> Defaults:
    known: Defaults = {section: {k: v for k, v in each.items() if v} for section, each in defaults.items()}
    return {section: values for section, values in known.items() if values}
