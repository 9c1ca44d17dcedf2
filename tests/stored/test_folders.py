"""Files of decisions and folders of `compare` still open, whole."""

import csv
import shutil
from pathlib import Path

import pandas as pd
import pytest

from mlnotes import datasets
from mlnotes.cli import main
from mlnotes.experiments import Comparison

HERE = Path(__file__).parent


def releases(archive):
    return sorted(path.parent.name for path in HERE.glob(f"*/{archive}"))


def pairs_of(path):
    data = datasets.read(path)
    items = data.ids or [str(i + 1) for i in range(len(data.Y))]
    rows, tags = data.Y.nonzero()
    return {
        (items[i], data.label_names[k])
        for i, k in zip(rows, tags, strict=True)
    }


@pytest.mark.parametrize("source", ["asked", "saved"])
@pytest.mark.parametrize("name", ["with-ids", "without-ids"])
@pytest.mark.parametrize("release", releases("decisions.zip"))
def test_stored_decisions_apply(release, name, source, tmp_path, monkeypatch):
    shutil.unpack_archive(HERE / release / "decisions.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    with open(f"{name}-{source}.csv", encoding="utf-8-sig") as file:
        answers = {
            (row["item"], row["tag"]): row["decision"] in ("yes", "accept")
            for row in csv.DictReader(file)
        }
    accepted = {pair for pair in answers if answers[pair]}
    assert 3 < len(accepted) < len(answers)

    def completed(threshold):
        line = (
            f"complete {name}.csv --decisions {name}-{source}.csv "
            f"--completed done.csv --threshold {threshold} --no-self-check"
        )
        assert main(line.split()) == 0
        return pairs_of("done.csv") - pairs_of(f"{name}.csv")

    assert completed(0.999999) == accepted
    assert completed(0.000001) & set(answers) == accepted


@pytest.mark.parametrize("release", releases("compare.zip"))
def test_a_stored_comparison_has_its_cells_and_ranks(release, tmp_path):
    shutil.unpack_archive(HERE / release / "compare.zip", tmp_path)
    result = Comparison.read(tmp_path / "compare")
    assert (result.cells.status == "finished").sum() == 24
    summary = pd.read_csv(tmp_path / "compare-summary.csv")
    assert result.summary["mean"].tolist() == pytest.approx(
        summary["mean"].tolist(), abs=1e-5
    )
    ranks = pd.read_csv(tmp_path / "compare-ranks.csv", index_col=0)
    pd.testing.assert_frame_equal(result.ranks, ranks, check_dtype=False)
