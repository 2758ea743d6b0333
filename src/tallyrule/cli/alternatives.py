"""Show and save the alternatives that `fit` and `evaluate` were asked for."""

from pathlib import Path
from typing import TYPE_CHECKING

from tallyrule.cli.messages import note
from tallyrule.errors import listing

if TYPE_CHECKING:
    from tallyrule.rule import Rule


def alternative_files(output: Path | None, count: int | None) -> list[Path]:
    """Beside `rule.json` they are `rule-alternative-1.json`, and so on."""
    if output is None:
        return []
    numbers = range(1, min(count or 0, 100) + 1)  # more are refused with the other settings
    return [output.parent / f"{output.stem}-alternative-{n}{output.suffix}" for n in numbers]


def saved_alternatives(best: "Rule", rules: list["Rule"], output: Path | None) -> str:
    """Save the best rule's alternatives, and return their table, after a blank line."""
    from tallyrule.exports.card.alternatives import side_by_side

    if not rules:
        return ""
    files = alternative_files(output, len(rules))
    for rule, file in zip(rules, files, strict=False):
        rule.save(file)
    if files:
        note(f"Saved the alternatives as {listing(map(str, files))}.")
    else:
        note("Give -o to save the alternatives beside the rule.")
    return f"\n\n{side_by_side(best, rules)}"
