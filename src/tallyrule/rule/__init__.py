"""The Rule: one value that prediction, the card, the file and the exports all read."""

from tallyrule.rule.model import Rule
from tallyrule.rule.storage import load

__all__ = ["Rule", "load"]
