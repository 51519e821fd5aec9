"""The user's dictionaries of reactions and drugs, and ranked candidates from them."""

from app.terminology.dictionary import KINDS, Dictionary, Term
from app.terminology.index import Proposal, TermIndex
from app.terminology.loader import KindNeededError, load

__all__ = ["KINDS", "Dictionary", "KindNeededError", "Proposal", "Term", "TermIndex", "load"]
