"""Validates an E2B(R3) file against the user's copy of ICH's schema."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from lxml import etree

from app.case.problems import Problem, export_gap
from app.e2b import r3, xml_stream
from app.e2b.xml_tree import HL7, Element
from resources.translations import tr


def check_schema(xml: xml_stream.File, xsd: Path) -> Iterator[Problem]:
    """Each report is validated by itself, so a finding names its case and a batch is never held whole."""
    try:
        schema = etree.XMLSchema(etree.parse(xsd, etree.XMLParser(resolve_entities=False, no_network=True)))
    except (OSError, etree.LxmlError) as error:
        text = tr(
            "The file was not checked against the schema. Choose ICH's {root}.xsd in its own folder. {error}",
            root=r3.ROOT,
            error=error,
        )
        yield export_gap(None, "schema", text, "settings", field="schema", blocking=False)
        return
    last, known = None, []
    for last in xml_stream.elements(xml, r3.MESSAGE.tags[0]):
        identifier = last.find("{*}id")
        # Only a report that stands alone carries this attribute.
        alone = deepcopy(last)
        alone.set("ITSVersion", "XML_1.0")
        known = _errors(schema, alone)
        case_id = None if identifier is None else identifier.get("extension")
        yield from (export_gap(case_id, "schema", text) for text in known)
    # What is left at the end is the batch around its last report.
    around = _errors(schema, last.getroottree().getroot()) if last is not None else [tr("The file holds no reports.")]
    yield from (export_gap(None, "schema", text) for text in around if text not in known)


def _errors(schema: etree.XMLSchema, element: Element) -> list[str]:
    schema.validate(element)
    return [
        tr("The schema refuses line {line}: {cause}", line=e.line, cause=e.message.replace(f"{{{HL7}}}", ""))
        for e in schema.error_log
    ]
