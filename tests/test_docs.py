"""The README's and the walk-throughs' examples run, and print what they show."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from made_up import clinic

from tallyrule import PointScoreClassifier, evaluate
from tallyrule.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/microbiome.md",
        "docs/clinical.md",
        "docs/rule-out.md",
        "docs/survival.md",
        "docs/outcomes.md",
        "docs/validation-walkthrough.md",
    ],
)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text()
    for name, content in re.findall(r"Save this as `(.*?)`:\s+```text\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(content)
    blocks = re.findall(r"```(console|python)\n(.*?)```", text, re.DOTALL)
    assert blocks
    for language, block in blocks:
        if language == "python":
            exec(block, {})
            continue
        for example in re.split(r"^\$ tallyrule ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, *shown = example.splitlines()
            capsys.readouterr()
            assert main(shlex.split(command)) == 0
            printed = capsys.readouterr().out.splitlines()
            assert [line for line in shown if line not in printed] == []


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
