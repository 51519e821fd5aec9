"""Corpora in brat's standoff format, to and from the JSON format."""

from app.brat.mapping import Mapping, load_mapping
from app.brat.reading import Corpus, read
from app.brat.writing import write

__all__ = ["Corpus", "Mapping", "load_mapping", "read", "write"]
