import pandas as pd
import pytest

from mlnotes import datasets
from mlnotes.cli import main
from mlnotes.experiments._runner import worker

pytestmark = pytest.mark.slow


@pytest.fixture
def mine(tmp_path, monkeypatch):
    data, _ = datasets.make_label_groups(40, 3, 2, 2, random_state=0)
    frame = pd.DataFrame(data.X, columns=list("xyz"))
    frame[list("abcd")] = data.Y
    frame.to_csv(tmp_path / "mine.csv", index=False)
    monkeypatch.chdir(tmp_path)


def test_a_file_takes_the_place_of_a_papers_data(mine, capsys):
    words = "--data msra=mine.csv --labels a:d --methods nothing,wellminus"
    assert main(f"reproduce well {words} --seeds 3 --jobs 2".split()) == 0
    printed = capsys.readouterr()
    assert "(0.315)" in printed.out and "10 finished" in printed.out
    assert "10/10" in printed.err
    cells = pd.read_csv("results/well-partial-cells.csv")
    assert set(cells.seed) == {3} and set(cells.dataset) == {"msra"}


def test_failed_cells_are_named_and_set_the_status(mine, capsys, monkeypatch):
    failure = worker._outcome("failed", 0.0, "MemoryError: too big")
    monkeypatch.setattr(worker, "call_with_limit", lambda *_: failure)
    for paper in ("mllrc", "well"):
        command = f"reproduce {paper} --data mine.csv --quick --quiet"
        assert main(command.split()) == 1
        assert f"mlnotes: {paper} failed in" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--data nothing.arff", "neither a file nor a data set"),
        ("--data mine.csv mine.csv", "a name of its own"),
        ("--data yeast yeast=mine.csv", "Two data sets are called 'yeast'"),
        ("--methods magic", "'ridge'"),
        ("--time-limit -1", "time_limit"),
    ],
)
def test_a_mistake_gets_one_line(mine, capsys, words, cause):
    assert main(f"reproduce mllrc {words}".split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.filterwarnings("default:This run will replace")
def test_a_second_run_says_which_results_it_replaces(mine, capsys):
    command = "reproduce well --data mine.csv --quick --quiet --methods"
    assert main([*command.split(), "nothing"]) == 0
    assert not capsys.readouterr().err
    assert main([*command.split(), "ridge"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("mlnotes: warning: This run will replace well-")
    assert "data mine.csv; methods nothing" in line
