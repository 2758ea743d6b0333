"""Tidy and compare the names of columns, samples and classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_WORD_BREAK = re.compile(r"(?<=\w)[\s_.|;-]+(?=\w)")
_WHOLE_WITH_POINT = re.compile(r"(?<=\d)\.0+$")
_UNIT = "sample|patient|subject|participant|person|individual|specimen|record|donor"
_IDENTIFIER = re.compile(
    rf"#?\s*({_UNIT}|samples|u?subjid|seqn|(?-i:.*[a-z]I[dD])|id[\s_.-].*"
    rf"|({_UNIT}|case|run|study)[\s_.-]*(id|no|nr|num|number|name|code|#)s?\.?"
    r"|(.*[\s_.-])?(id|identifier|accession|barcode|uuid|mrn))",
    re.IGNORECASE,
)
_OF_SAMPLES = re.compile(rf"#?({_UNIT}|u?subj|run|library)s?(id|no|nr|num|number|name|code)?")
_ROW_NAMES = re.compile(
    r"name|index|case|run|row|pid|eid|no\.?|nr\.?|#|row[._]?names|unnamed: 0|\.\.\.1|",
    re.IGNORECASE,
)


def tidy(text: str) -> str:
    """The text as a person sees it: one form of accent, single spaces, nothing invisible."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def tidy_all(texts: Sequence[str]) -> list[str]:
    # Seen together, thousands of names can be passed at once.
    together = " ".join(texts)
    if together.isascii() and tidy(together) == together:
        return list(texts)
    return [tidy(text) for text in texts]


def folded(text: str) -> str:
    """What spellings of one value share: `Male`, `male` and `MALE.`."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").rstrip(".")


def loose(name: str) -> str:
    """What spellings of one name share: `Body site`, `body-site` and `BodySite`."""
    return _WORD_BREAK.sub("", folded(tidy(name)))


def spaced(name: str) -> str:
    """A name's words with spaces between them, as for `days_to_death` and `daysToDeath`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip()


def split_among(text: str, known: Collection[str]) -> list[str]:
    """Split at commas. A known name may hold some, so the longest run that is one is taken."""
    pieces, names = text.split(","), []
    while pieces:
        runs = range(len(pieces), 1, -1)
        length = next((n for n in runs if ",".join(pieces[:n]).strip() in known), 1)
        names.append(",".join(pieces[:length]).strip())
        pieces = pieces[length:]
    return names


def plain_value(text: str) -> str:
    """One spelling for values that programs write differently: `1.0` and `1`, `TRUE` and `true`."""
    if text.lower() in ("true", "false"):
        return text.capitalize()
    short = _WHOLE_WITH_POINT.sub("", text)
    return short if short.lstrip("+-").isdigit() else text


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """The position of `wanted`, or else of the only other spelling of it."""
    return find_names([wanted], names).get(wanted)


def find_names(wanted: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    asked = set(wanted)
    found = (
        {name: position for position, name in enumerate(names) if name in asked} if asked else {}
    )
    absent = {loose(name): name for name in wanted if name not in found}
    if not absent:
        return found
    # Most names of a wide table are ruled out by their first letter, which is far cheaper.
    initials = {key[:1] for key in absent}
    spellings = defaultdict(list)
    for position, name in enumerate(names):
        if name not in asked and (name[:1].lower() in initials or not name.isascii()):
            spellings[loose(name)].append(position)
    return found | {
        name: spellings[key][0] for key, name in absent.items() if len(spellings[key]) == 1
    }


def names_identifiers(name: str) -> bool:
    """Whether a column of this name would usually hold identifiers."""
    return len(name) < 60 and _IDENTIFIER.fullmatch(name) is not None


def names_samples(name: str) -> bool:
    """Whether a column of this name would hold the identifiers of samples or people."""
    return _OF_SAMPLES.fullmatch(loose(name)) is not None


def may_name_rows(name: str) -> bool:
    """Whether a column of this name holds identifiers if its values are all different."""
    return _ROW_NAMES.fullmatch(name) is not None


def repeated(names: Sequence[str]) -> list[str]:
    if len(set(names)) == len(names):
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def unambiguous(names: Sequence[str]) -> dict[str, int]:
    """The position of each name that occurs once."""
    twice = set(repeated(names))
    return {name: row for row, name in enumerate(names) if name and name not in twice}
