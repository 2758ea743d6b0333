"""The manual's examples run and print what they show, and the reference leaves nothing out."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from made_up import clinic

import tallyrule
from tallyrule import ChecklistClassifier, InputError, PointScoreClassifier, estimators, evaluate
from tallyrule.cli import main
from tallyrule.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WORKED = [page for page in PAGES if re.search(r"^\$ tallyrule .*examples/", page.read_text(), re.M)]


def name_of(page):
    return page.name


def commands_in(block):
    """Each command's arguments, with the lines of output that stand below it."""
    for example in re.split(r"^\$ tallyrule ", block.replace("\\\n", ""), flags=re.M)[1:]:
        command, *shown = example.splitlines()
        yield shlex.split(command), [line for line in shown if line]


@pytest.mark.parametrize("page", [PAGES[0], ROOT / "docs/paper.md", *WORKED], ids=name_of)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = page.read_text()
    for name, content in re.findall(r"Save this as `(.*?)`:\s+```text\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(content)
    blocks = re.findall(r"```(console|python)\n(.*?)```", text, re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "python":
            exec(block, {})
            continue
        for arguments, shown in commands_in(block):
            if arguments[0] in ("evaluate", "validate"):
                assert re.search(r"\d\.\d", "".join(shown)), "a test of a rule shows a figure"
            capsys.readouterr()
            assert main(arguments) == 0
            printed = capsys.readouterr().out
            rest = iter(printed.splitlines())  # so that the lines must come in order
            assert next((line for line in shown if line not in rest), None) is None, printed


@pytest.mark.parametrize(
    "sentence", [r"floor of (\S+) needs at least (\d+)", r"of (\S+) needs (\d+)"]
)
def test_a_confident_floor_takes_as_many_cases_as_the_walk_through_says(sentence):
    floor, cases = re.search(sentence, (ROOT / "docs/rule-out.md").read_text()).groups()
    model = ChecklistClassifier(min_sensitivity=float(floor), floor_confidence=0.95)
    with pytest.raises(InputError, match=f"takes at least {cases} samples"):
        model.fit(pd.DataFrame({"age": range(20)}), [0, 1] * 10)


def test_the_architectures_new_kind_of_rule_learns_and_evaluates():
    names = {}
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1],
        names,
    )
    X, y = clinic()
    result = evaluate(names["AddingClassifier"](), X, y, folds=2, repeats=1, forest=False, n_jobs=1)
    assert min(term.points for term in PointScoreClassifier().fit(X, y).rule_.terms) < 0
    assert min(term.points for term in result.rule.terms) > 0
    assert result.better_than_chance


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_flag_in_the_manual_exists(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    for command in COMMANDS:
        main([command.__name__, "--help"])
    known = {"--help", *re.findall(r"--[a-z-]+", capsys.readouterr().out)}
    for page in PAGES:
        assert set(re.findall(r"`(--[a-z-]+)", page.read_text())) - known == set(), page.name


@pytest.mark.parametrize("name", tallyrule.__all__)
def test_the_reference_has_every_public_name_and_parameter(name):
    pages = "".join(page.read_text() for page in (ROOT / "docs/reference").iterdir())
    assert re.search(rf":: tallyrule\.{name}\b", pages)
    public = getattr(tallyrule, name)
    if hasattr(public, "fit") or (inspect.isfunction(public) and name != "load"):
        text = inspect.getdoc(public)
        text += estimators.__doc__ if "tallyrule.estimators" in text else ""
        described = set(", ".join(re.findall(r"^(\w[\w, ]*) :", text, re.M)).split(", "))
        assert inspect.signature(public).parameters.keys() - described == set()
