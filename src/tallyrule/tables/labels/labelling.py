"""What the user said about the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from tallyrule.errors import InputError, check_choice
from tallyrule.files import PathLike
from tallyrule.names import loose

# Each type of outcome, with what messages call it and the options that it takes.
OUTCOMES = {
    "binary": ("two classes", ("target", "positive", "negative")),
    "survival": ("survival", ("time", "event", "positive", "time_unit")),
    "ordinal": ("ordered classes", ("target", "order")),
    "multiclass": ("several classes", ("target",)),
    "continuous": ("a number", ("target",)),
}
OUTCOME_OPTIONS = dict.fromkeys(option for _, options in OUTCOMES.values() for option in options)


@dataclass(frozen=True, kw_only=True)
class Labelling:
    """Where the outcome is, and how to read it."""

    path: PathLike | None = None
    sheet: str | int | None = None
    id_column: str | None = None
    outcome: str | None = None
    target: str | None = None
    positive: object = None
    negative: object = None
    order: str | Sequence[object] | None = None
    time: str | None = None
    event: str | None = None
    time_unit: str | None = None
    # Of the finished rule that the samples are for, if any:
    rules_classes: Sequence[str] = ()
    rules_unit: str | None = None

    def __post_init__(self) -> None:
        check_choice("outcome", self.outcome, [*OUTCOMES, None])
        if self.type == "survival":
            self._check_follow_up()
        noun, options = OUTCOMES[self.type]
        for option in OUTCOME_OPTIONS:
            if getattr(self, option) is not None and option not in options:
                raise InputError(f"--{option.replace('_', '-')} does not apply to {noun}.")

    @property
    def type(self) -> str:
        if self.outcome is None and (self.time, self.event) != (None, None):
            return "survival"
        return self.outcome or ("binary" if self.order is None else "ordinal")

    @property
    def columns(self) -> dict[str, str]:
        """The outcome's columns that were named, by their flags."""
        named = {"--target": self.target, "--time": self.time, "--event": self.event}
        return {flag: name for flag, name in named.items() if name is not None}

    def _check_follow_up(self) -> None:
        if self.time is None or self.event is None:
            raise InputError(
                "Survival needs both --time COLUMN, for how long each sample was followed, and "
                "--event COLUMN, for whether that ended with the event."
                + " They take the place of --target."
                * (self.target is not None)
            )
        if loose(self.time) == loose(self.event):
            raise InputError(f"--time and --event both name {self.time!r}. Give each its column.")
