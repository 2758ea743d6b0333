"""Which of a column's values means that the event happened."""

import re
from collections import Counter

import numpy as np

from tallyrule.errors import counted, listing
from tallyrule.names import spaced
from tallyrule.tables.dictionary.spellings import as_names, classes_as_asked
from tallyrule.tables.labels.classes import looks_measured, named, tallied
from tallyrule.tables.labels.column import OutcomeColumn

# Answers mean what the column's name asks. The words further down speak for themselves.
_YES = re.compile(r"1|\+|y(es)?|t(rue)?|checked|ja|oui|s[iíì]")
_NO = re.compile(r"0|-|no?|f(alse)?|unchecked|nein|non")
_ASKS_IF_CENSORED = re.compile(r"\b(censored|cnsr|alive|living|surviv(ed|or))\b|\bfree$")
# Published data sets with such names have 1 for the event about as often as for censoring.
_ASKS_EITHER = re.compile(r"\bcens(or|oring)?\b|^surv(ival)?$")
_DEATH = re.compile(r"dead|died|death|deceased|expired")
_EVENT = re.compile(
    rf"({_DEATH.pattern}|event|relapsed?|recur(red|rence)|progress(ed|ion)|fail(ed|ure))\b.*"
)
_CENSORED = re.compile(r"(alive|living|cens(ored)?|surviv(ed|or)|no(ne|t)?|lost)\b.*|.*free")
_UNKNOWN = re.compile(r"unknown|missing|not (applicable|available|collected|provided)|--|\.\w")
_NAMES_NO_EVENT = re.compile(r"status|stat|outcome|delta|indicator|[de]")


def events_of(column: OutcomeColumn, positive: object, timed: np.ndarray) -> tuple[np.ndarray, str]:
    """1, 0 or NaN for each sample, and what a card should call the event."""
    cells = column.texts()
    names = cells if column.is_recoded else as_names(cells, column.entry)
    if positive is not None and not column.is_recoded:
        cells = classes_as_asked(cells, column.entry, [str(positive)], column.source)
    # Not knowing how follow-up ended is a gap, and never censoring.
    pairs = dict.fromkeys(zip(cells, names, strict=True))
    words = {cell: _plain(name) for cell, name in pairs if cell and name}
    words = {cell: word for cell, word in words.items() if not _UNKNOWN.fullmatch(word)}
    if "+" not in words:
        words.pop("-", None)
    counts = Counter(cell for cell in cells if cell and cell in words)
    if not counts:
        raise column.error("is empty, so no sample has an outcome.")
    if looks_measured(counts):
        raise column.error(
            f"has {len(counts):,} values, such as {listing(counts, 3)}. For --event, give the "
            "column that says whether the event happened, such as 1 or 0."
        )
    if positive is None:
        chosen = _guessed(column, words, counts)
    else:
        chosen = named(str(positive), counts, "--positive", str(column))
    meanings = {cell: float(cell in chosen) for cell in counts}
    events = np.array([meanings.get(cell or "", np.nan) for cell in cells])
    if not (total := np.nansum(events[timed])):
        raise column.error(
            f"has no event among the samples with a time: it holds {tallied(counts)}. If one of "
            "these is the event, name it with --positive."
        )
    if total == timed.sum() - (gaps := np.isnan(events[timed]).sum()) and gaps > total / 10:
        raise column.error(
            f"holds only {tallied(counts)}, and is empty in {counted(gaps, 'sample')} with a time. "
            "If those are censored, fill in 0; otherwise remove their rows."
        )
    others = sorted(counts.keys() - chosen)
    column.note(
        f"Took {listing(chosen)} in {column.name!r} as the event ({counted(total, 'sample')}), "
        + (f"and {listing(others, 8)} as censored." if others else "so none is censored.")
        + " Choose it with --positive." * (positive is None and bool(others))
        + " If one of those is a competing event, risks will be too high." * (len(others) > 1)
    )
    return events, _called(column, [words[cell] for cell in chosen])


def _plain(value: str) -> str:
    """cBioPortal's `1:DECEASED` is `deceased`."""
    value = re.sub(r"^\d+ ?[:=] ?(?=\D)", "", value).strip("[]") or value
    return spaced(value).lower() if value[0].isalpha() else value


def _guessed(column: OutcomeColumn, words: dict[str, str], counts: Counter[str]) -> list[str]:
    """The value that is the event, or none if all are censored."""
    if len(counts) > 2:
        raise column.error(
            f"has {len(counts):,} values: {tallied(counts)}. Competing risks are not modelled, so "
            "name the event with --positive, and the other values count as censored. To join "
            "several events, list them, as in --positive 1,2."
        )
    question = _question(column)
    if set(words.values()) == {"1", "2"} and not _is_about_censoring(question):
        return [cell for cell in words if words[cell] == "2"]  # as R's survival package has it
    meanings = {cell: _is_event(word, question) for cell, word in words.items()}
    known = [meaning for meaning in meanings.values() if meaning is not None]
    if not known or len(set(known)) < len(known) or set(words.values()) == {"1", "2"}:
        raise column.error(
            f"holds {tallied(counts)}, and it is not clear which is the event. Name it, as in "
            f"--positive {max(counts)!r}."
        )
    return [c for c, meaning in meanings.items() if meaning or (meaning is None and not known[0])]


def _question(column: OutcomeColumn) -> str:
    name, label = (spaced(text).lower() for text in (column.name, column.entry.label or ""))
    return name if _is_about_censoring(name) else label or name


def _is_about_censoring(question: str) -> bool:
    return bool(_ASKS_IF_CENSORED.search(question) or _ASKS_EITHER.search(question))


def _is_event(word: str, question: str) -> bool | None:
    if _YES.fullmatch(word) or _NO.fullmatch(word):
        inverted = bool(_ASKS_IF_CENSORED.search(question))
        # A name such as "dead or alive" asks nothing that yes could answer.
        unclear = _ASKS_EITHER.search(question) or (inverted and _EVENT.search(question))
        return None if unclear else bool(_YES.fullmatch(word)) != inverted
    return False if _CENSORED.fullmatch(word) else True if _EVENT.fullmatch(word) else None


def _called(column: OutcomeColumn, words: list[str]) -> str:
    """The values that are the event, if they say what it is; else the column's label or name."""
    are_words = all(word.replace(" ", "").isalpha() and len(word) > 2 for word in words)
    if are_words and not any(_YES.fullmatch(word) or _NO.fullmatch(word) for word in words):
        return " or ".join("death" if _DEATH.fullmatch(word) else word for word in words)
    question = _question(column)
    if _is_about_censoring(question) or _NAMES_NO_EVENT.fullmatch(question):
        return "event"
    return "death" if _DEATH.fullmatch(question) else column.entry.label or column.name
