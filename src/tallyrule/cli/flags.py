"""What the flags of several commands share: their panels in `--help`, and how they are typed."""

from cyclopts import Group, Parameter


def _panels(*titles: str) -> list[Parameter]:
    return [Parameter(group=Group(title, sort_key=place)) for place, title in enumerate(titles)]


# In the order of `--help`, so what matters most comes first.
OUTCOME, RULE, RESULTS, TESTING, COHORTS, COLUMNS, CONSTRAINT, CARD, SIGNATURE, SEARCH, READING = (
    _panels(
        "Labels and outcome",
        "The rule",
        "Results",
        "Holding samples out",
        "Groups, cohorts and confounders",
        "Columns",
        "Constraints",
        "Scorecards, point scores and checklists",
        "Signatures",
        "The search",
        "Reading the file (each is guessed unless given)",
    )
)

COLUMN = Parameter(metavar="COLUMN")
FILE = Parameter(metavar="FILE")
OUTPUT = Parameter(name=["--output", "-o"], metavar="FILE")
# For a switch, and for a flag that may be repeated.
PLAIN = Parameter(negative=(), show_default=False)
HORIZON = Parameter(negative=(), show_default=False, allow_leading_hyphen=True, metavar="TIME")
# Class names and missing codes such as -1 and -999 are values, not flags.
VALUE = Parameter(allow_leading_hyphen=True)
