"""The rule file: JSON with a format version."""

import dataclasses
import json
import math
import re
import types
import typing
from pathlib import Path
from typing import Any

from tallyrule.errors import InputError
from tallyrule.files import PathLike, write_atomically
from tallyrule.rule.model import Rule
from tallyrule.rule.terms import TERM_TYPES, Condition, Measure, Term

FORMAT = "tallyrule"
VERSION = 1
MAX_BYTES = 256 * 2**20
MAX_TERMS = 100_000
MAX_POINTS = 100
# A card has a row for each total, and works them out from the items.
MAX_ITEMS = 1_000

_TYPE_NAMES = {term_type: name for name, term_type in TERM_TYPES.items()}


def save(rule: Rule, path: PathLike) -> None:
    document = {"format": FORMAT, "format_version": VERSION, **_encoded(rule)}
    write_atomically(path, json.dumps(document, indent=2, allow_nan=False) + "\n")


def load(path: PathLike) -> Rule:
    """Read a rule that `Rule.save` wrote. A damaged or newer file raises `InputError`."""
    document = _document(path)
    version = document.pop("format_version", None)
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} has rule format version {version}, and this tallyrule reads up to version "
            f"{VERSION}. Upgrade tallyrule to open this newer file."
        )
    try:
        if type(version) is not int or version < 1:
            raise InputError("it has no valid format_version")
        rule: Rule = _decoded(document, Rule, "rule")
        _check_terms(rule)
    except InputError as error:
        raise InputError(f"{path} is a damaged rule file: {error}.") from None
    return rule


def _document(path: PathLike) -> dict[str, Any]:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a rule file.")
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    try:
        document = json.loads(content)
    except RecursionError:
        raise InputError(f"{path} is not a rule file: it is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path} is damaged, or is not a rule file: {error}.") from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(f"{path} is not a rule file. `tallyrule fit ... -o FILE` writes one.")
    return document


def _check_terms(rule: Rule) -> None:
    """Refuse terms that the card of this kind of rule could not show."""
    family, limit = (Measure, MAX_TERMS) if rule.kind == "signature" else (Condition, MAX_ITEMS)
    if len(rule.terms) > limit:
        raise InputError(f"it has more than {limit:,} terms")
    low, high = {"signature": (-1, 1), "checklist": (1, 1)}.get(
        rule.kind, (-MAX_POINTS, MAX_POINTS)
    )
    for term in rule.terms:
        if not isinstance(term, family) or not low <= term.points <= high or term.points == 0:
            raise InputError(f"the term on {term.column!r} does not fit the kind {rule.kind!r}")
    if any(not 0 <= t.positives <= t.samples or t.samples == 0 for t in rule.training.tallies):
        raise InputError("the counts at each total do not add up")


def _encoded(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_encoded(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    fields = {f.name: _encoded(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return {"type": _TYPE_NAMES[type(value)], **fields} if isinstance(value, Term) else fields


def _decoded(value: Any, annotation: Any, place: str) -> Any:
    """Build the value that `annotation` describes, accepting nothing that differs from it."""
    origin, options = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        fallback = float if float in options else options[0]
        return _decoded(value, type(value) if type(value) in options else fallback, place)
    if origin is typing.Literal and isinstance(value, str) and value in options:
        return value
    if origin is tuple and isinstance(value, list):
        return tuple(_decoded(item, options[0], f"{place}[{i}]") for i, item in enumerate(value))
    if dataclasses.is_dataclass(annotation) and isinstance(value, dict):
        return _decoded_record(value, annotation, place)
    if annotation is float:
        if type(value) in (int, float) and abs(value) < 1e300 and math.isfinite(value):
            return float(value)
    elif type(value) is annotation and _usable(value):
        return value
    raise InputError(f"{place} cannot be {str(value)[:40]!r}")


def _usable(value: object) -> bool:
    """JSON can also hold integers too long for NumPy, and text that no encoding can write."""
    if isinstance(value, str):
        return value.isascii() or not re.search("[\ud800-\udfff]", value)
    return not isinstance(value, int) or -(2**63) <= value < 2**64


def _decoded_record(fields: dict[str, Any], record: Any, place: str) -> Any:
    if record is Term:
        name = fields.pop("type", None)
        if not isinstance(name, str) or name not in TERM_TYPES:
            raise InputError(f"{place} has the unknown type {str(name)[:40]!r}")
        record = TERM_TYPES[name]
    expected = typing.get_type_hints(record)
    if odd := sorted(fields.keys() ^ expected.keys()):
        fault = "lacks" if odd[0] in expected else "has the unknown field"
        raise InputError(f"{place} {fault} {odd[0][:40]!r}")
    return record(**{key: _decoded(fields[key], expected[key], f"{place}.{key}") for key in fields})
