"""The rule file: JSON with a format version, or the rule as text."""

import json
import re
from functools import partial
from typing import Any

import msgspec

from tallyrule.errors import InputError
from tallyrule.files import PathLike, decode, located, write_atomically
from tallyrule.rule import schema, terms
from tallyrule.rule.abundances import Abundances
from tallyrule.rule.columns import Column
from tallyrule.rule.evidence import Evidence, Figures, Training
from tallyrule.rule.inputs import Inputs
from tallyrule.rule.model import Rule, document_of
from tallyrule.rule.outcome import Number, OrderedClasses, SeveralClasses, Survival, TwoClasses
from tallyrule.rule.text import is_rule_text, parse

FORMAT = "tallyrule"
VERSION = 2
MAX_BYTES = 256 * 2**20
_UNSTAMPED = "unstamped"  # in place of the fingerprint of a file that is older than those
# JSON opens with a bracket, after any byte-order mark and blanks, in any of its encodings.
_JSON_START = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]*+[{\[]")


def save(rule: Rule, path: PathLike) -> None:
    fields = msgspec.to_builtins(document_of(rule))
    content = json.dumps({"format": FORMAT, "format_version": VERSION, **fields}, indent=2) + "\n"
    if len(content) > MAX_BYTES:
        raise InputError(f"The rule is over the limit of {MAX_BYTES >> 20} MiB for a rule file.")
    write_atomically(path, content)


def load(path: PathLike) -> Rule:
    """Read a rule from JSON or from text. A damaged or newer file raises `InputError`."""
    content = _content(path)
    return (_from_json if _JSON_START.match(content) else _from_text)(content, path)


def _from_text(content: bytes, path: PathLike) -> Rule:
    try:
        text = decode(content)[0]
    except UnicodeError:
        raise InputError(f"{path} is not a rule file, or is damaged.") from None
    if not is_rule_text(text):
        raise InputError(
            f"{path} is not a rule file. `tallyrule fit ... -o FILE` writes one, and a typed "
            "rule has the lines `positive:`, `negative:` and `threshold:`, or `outcome:`."
        )
    return parse(text, str(path))


def _from_json(content: bytes, path: PathLike) -> Rule:
    document = _document(content, path)
    version = document.pop("format_version", None)
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} has rule format version {version}, and this tallyrule reads up to version "
            f"{VERSION}. Upgrade tallyrule to open this newer file."
        )
    try:
        if type(version) is not int or version < 1:
            raise InputError("it has no valid format_version")
        for upgrade in _UPGRADES[version - 1 :]:
            document = upgrade(document)
        layout: Any = schema.OutcomeDocument if "outcome" in document else schema.Document
        return _rule(msgspec.convert(document, layout))
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"{path} is a damaged rule file: {str(error)[:200]}.") from None


def _content(path: PathLike) -> bytes:
    try:
        if located(path).stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a rule file.")
        with located(path).open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def _document(content: bytes, path: PathLike) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except RecursionError:
        raise InputError(f"{path} is not a rule file: it is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path} is damaged, or is not a rule file: {error}.") from None
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise InputError(f"{path} is not a rule file. `tallyrule fit ... -o FILE` writes one.")
    return document


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew no more of its inputs than the terms show, and had no fingerprint."""
    return {"inputs": [], "fingerprint": _UNSTAMPED} | document


_UPGRADES = [_from_version_1]
_OUTCOMES: dict[type, type] = {
    schema.Survival: Survival,
    schema.OrderedClasses: OrderedClasses,
    schema.SeveralClasses: SeveralClasses,
    schema.Line: Number,
}


def _rule(document: schema.Document | schema.OutcomeDocument) -> Rule:
    built = partial(msgspec.convert, from_attributes=True)
    columns = built(document.inputs, tuple[Column, ...])
    inputs = Inputs(
        columns, built(document.abundances, Abundances | None), array_width=document.array_width
    )
    measured: Any = Training
    if isinstance(document, schema.Document):
        outcome: Any = built(document, TwoClasses)
    else:
        outcome, measured = built(document.outcome, _OUTCOMES[type(document.outcome)]), Figures
    evidence = None
    if document.training:
        fingerprint = None if document.fingerprint == _UNSTAMPED else document.fingerprint or ""
        evidence = Evidence(built(document.training, measured), fingerprint)
    return Rule(document.kind, inputs, map(_term, document.terms), outcome, evidence)


def _term(record: msgspec.Struct) -> terms.Term:
    """A record and its term have the same name and the same fields."""
    fields = msgspec.structs.asdict(record)
    if "conditions" in fields:
        fields["conditions"] = tuple(map(_term, fields["conditions"]))
    return getattr(terms, type(record).__name__)(**fields)
