import re
from dataclasses import replace

import pandas as pd
import pytest
from paper_data import TINY, fake_openml, made_up, no_network, save

from tallyrule.cli import main
from tallyrule.solver.pipeline import solve


@pytest.fixture(autouse=True)
def small_and_offline(monkeypatch, tmp_path):
    monkeypatch.setattr("tallyrule.paper.datasets.fetch_openml", no_network)
    monkeypatch.setattr("tallyrule.paper.experiments.QUICK", TINY)
    monkeypatch.chdir(tmp_path)


def reproduce(*arguments):
    return main(["reproduce", "--quick", "--jobs", "1", *arguments])


def test_with_no_data_it_says_what_is_missing_and_runs_the_rest(tmp_path, capsys):
    assert reproduce() == 0
    out, err = capsys.readouterr()
    folder = tmp_path / "reproduction"
    assert (folder / "results.md").read_text(encoding="utf-8") == out
    assert (folder / "figure2.png").read_bytes().startswith(b"\x89PNG")
    assert set(pd.read_csv(folder / "fits.csv").experiment) == {"m", "n"}
    assert re.findall(r"Left out (\w+)\..*--data-dir", err) == ["obesity", "colon", "mushroom"]
    assert out.count("Not run.") == 4
    assert "RR is close to Cvx" in out
    assert "(says nothing)" in out


def test_tables_hold_the_measured_errors_beside_the_papers(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("tallyrule.paper.datasets.fetch_openml", fake_openml)
    assert reproduce("-o", "deep/folder") == 0
    out = re.sub(" +", " ", capsys.readouterr().out)
    errors = pd.read_csv(tmp_path / "deep/folder/fits.csv").groupby(["experiment", "method"]).error
    assert re.search(rf"RR×5 \| {errors.mean()['colon', 'RR×5']:.3f} ± \S+ \| 0.164 ", out)
    assert "already rescaled" in out
    assert "[ ] x_0" in out
    assert "at most 0.003: **met**, at 0.0000" in out


def test_reads_a_folder_and_says_where_mip_ran_out_of_time(tmp_path, capsys, monkeypatch):
    def out_of_time(problem, settings):
        """A rule with no bound. Skipping the search is not enough: the relaxation may prove it."""
        return replace(solve(problem, replace(settings, method="greedy")), lower_bound=-1.0)

    monkeypatch.setattr("tallyrule.paper.methods.solve", out_of_time)
    monkeypatch.setattr("tallyrule.paper.experiments.STAND_IN_COLUMNS", 12)
    save(tmp_path, "obesity.csv.gz", *made_up("obesity"))
    assert reproduce("--data-dir", ".") == 0
    out, err = capsys.readouterr()
    assert out.count("MIP proved its optimum in 0 of 4 fits. The others") == 3
    assert "OpenML" not in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--data-dir", "nowhere"], "nowhere is not one"),
        (["-o", "taken"], "it is a file"),
        (["-o", "taken/below"], "taken is a file"),
        (["--jobs", "0"], "other than 0"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, capsys, arguments, message):
    (tmp_path / "taken").write_text("mine")
    assert main(["reproduce", "--quick", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
