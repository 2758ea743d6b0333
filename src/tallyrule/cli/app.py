"""The commands, and the parser that picks one."""

from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError

from tallyrule import __version__
from tallyrule.cli.demo import demo
from tallyrule.cli.evaluate import evaluate
from tallyrule.cli.export import export
from tallyrule.cli.fit import fit
from tallyrule.cli.inspect import inspect
from tallyrule.cli.predict import predict
from tallyrule.cli.recalibrate import recalibrate
from tallyrule.cli.reproduce import reproduce
from tallyrule.cli.validate import validate
from tallyrule.errors import InputError

COMMANDS: list[Callable[..., None]] = [
    demo,
    inspect,
    fit,
    predict,
    evaluate,
    validate,
    recalibrate,
    export,
    reproduce,
]

_APP = App(
    name="tallyrule",
    help="Learn rules that a person can work out by hand. Start with `tallyrule demo`.",
    version=__version__,
)
for position, command in enumerate(COMMANDS):
    _APP.command(command, sort_key=position)


def run(arguments: Sequence[str] | None) -> None:
    try:
        command, bound, _ = _APP.parse_args(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        raise InputError(f"{error}\nAdd --help to see the options.") from None
    command(*bound.args, **bound.kwargs)
