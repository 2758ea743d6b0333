"""Read the values of the flags that say what rule to learn."""

import math
from typing import Any

from tallyrule.errors import InputError
from tallyrule.names import split_among


def size(flag: str, text: str | None) -> int | str | None:
    if text is None or text == "auto" or (text, flag) == ("all", "--terms"):
        return text
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{flag} takes a whole number from 1 up, or auto; got {text!r}.")
    return int(text)


def horizons(texts: list[str]) -> list[float] | None:
    try:
        times = {float(time) for text in texts for time in text.split(",")}
    except ValueError:
        times = {math.nan}
    if not all(0 < time < math.inf for time in times):
        raise InputError(
            "--horizon takes times above 0 in the unit of follow-up, such as 5 or 365,1825; "
            f"got {' '.join(texts)!r}."
        )
    return sorted(times) or None


def risk_groups(texts: list[str]) -> int | list[float] | dict[str, Any]:
    try:
        if len(texts) == 1 and texts[0].isdecimal():
            return int(texts[0])
        if not any("=" in text for text in texts):
            return [float(risk) for text in texts for risk in text.split(",")]
        groups: dict[str, Any] = {}
        for name, _, value in (text.partition("=") for text in texts):
            risk, _, action = value.partition(":")
            groups[name] = (float(risk), action.strip()) if action else float(risk)
    except ValueError:
        groups = {}
    if len(groups) < len(texts):
        raise InputError(
            "--risk-groups takes a number such as 3, or risks such as 0.02,0.1, or is repeated "
            "with a name of its own for each group, as low=0 and high=0.1:Admit; "
            f"got {' '.join(texts)!r}."
        )
    return groups


def cuts(texts: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in texts:
        end = max(map(text.rfind, "<>="))
        start = end - 1 if text[: end + 1].endswith((">=", "<=")) else end
        if start < 1:
            raise InputError(f"--cut takes COLUMN=50,65 or 'COLUMN>=65'; got {text!r}.")
        comparison = text[start : end + 1].removeprefix("=")
        values = [comparison + value for value in text[end + 1 :].split(",")]
        found.setdefault(text[:start].strip(), []).extend(values)
    return found


def sign(text: str) -> tuple[str, int]:
    column, _, side = text.rpartition("=")
    if not column or side not in ("+", "-", "+1", "-1", "1"):
        raise InputError(f"--sign takes COLUMN=+ or COLUMN=-; got {text!r}.")
    return column, -1 if side.startswith("-") else 1


def group(text: str, columns: set[str]) -> tuple[int, list[str]]:
    count, colon, rest = text.partition(":")
    numbered = colon and count.isdecimal()
    return int(count) if numbered else 1, split_among(rest if numbered else text, columns)


def class_weight(texts: list[str]) -> str | dict[str, float]:
    if texts == ["balanced"]:
        return "balanced"
    try:
        return {label: float(weight) for label, weight in (text.rsplit("=", 1) for text in texts)}
    except ValueError:
        raise InputError(
            f"--class-weight takes CLASS=NUMBER, or balanced; got {' '.join(texts)!r}."
        ) from None
