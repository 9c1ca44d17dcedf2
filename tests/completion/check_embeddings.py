"""A real model, from the Hugging Face Hub. `make check-embeddings` runs it."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from mlnotes.cli import main
from mlnotes.features import embeddings
from mlnotes.features.embeddings import EXAMPLE_MODEL, embed

ANIMALS = "dog cat horse cow sheep goat rabbit mouse lion tiger wolf otter"
FRUIT = "apple pear plum cherry peach grape lemon mango melon banana fig lime"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MLNOTES_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def test_meaning_counts_and_padding_does_not():
    texts = ["How do I bake bread?", "My loaf will not rise", "Tax law", ""]
    vectors = embed([*texts, "long " * 2000], EXAMPLE_MODEL)
    assert vectors[0] @ vectors[1] > 0.2 + vectors[0] @ vectors[2]
    alone = embeddings.load_model(EXAMPLE_MODEL)(texts[:1])[0]
    assert alone / np.linalg.norm(alone) == pytest.approx(vectors[0], abs=1e-5)


def test_a_folder_shares_the_cache_of_the_same_model(monkeypatch):
    # Not at the top: `make test` imports this file, and lacks the extra.
    from huggingface_hub import snapshot_download

    by_name = embed(["bread"], EXAMPLE_MODEL)
    files = ["onnx/model.onnx", "tokenizer.json"]
    shutil.copytree(
        snapshot_download(EXAMPLE_MODEL, allow_patterns=files), "m"
    )
    monkeypatch.setattr(embeddings.OnnxModel, "__call__", None)
    assert np.array_equal(embed(["bread"], "m"), by_name)


def test_a_folder_is_pooled_as_it_says_each_time_it_is_opened(tmp_path):
    from huggingface_hub import snapshot_download

    files = ["onnx/model.onnx", "tokenizer.json"]
    shutil.copytree(
        snapshot_download(EXAMPLE_MODEL, allow_patterns=files), "m"
    )
    (tmp_path / "m/1_Pooling").mkdir()

    def vector(settings):
        (tmp_path / "m/1_Pooling/config.json").write_text(json.dumps(settings))
        return embed(["How do I bake bread?"], "m")[0]

    mean = vector({"pooling_mode": "mean"})
    first = vector({"pooling_mode": "cls"})
    assert mean @ first < 0.9
    assert np.array_equal(first, vector({"pooling_mode_cls_token": True}))
    with pytest.raises(ValueError, match="'m' cannot be loaded.*'max'"):
        vector({"pooling_mode": "max"})


def test_the_command_tags_words_that_it_has_never_seen(capsys):
    words = {"animal": ANIMALS.split(), "fruit": FRUIT.split()}
    rows = [(word, tag) for tag in words for word in words[tag]]
    table = pd.DataFrame(rows, columns=["title", "tags"])
    table.iloc[::2].to_csv("in.csv", index=False)
    table.iloc[1::2, :1].to_csv("new.csv", index=False)
    line = "complete in.csv --new new.csv --top 1 -o o.csv --embed"
    assert main([*line.split(), EXAMPLE_MODEL]) == 0
    assert "Embedding: 100%" in capsys.readouterr().err
    found = pd.read_csv("o.csv").sort_values("item")["tag"]
    assert np.mean(found.to_numpy() == table["tags"][1::2]) > 0.9


def test_a_folder_without_a_sound_model_is_named(tmp_path):
    with pytest.raises(ValueError, match="lacks tokenizer.json or model.onnx"):
        embed(["bread"], tmp_path)
    for name in "tokenizer.json", "model.onnx":
        (tmp_path / name).write_text("damaged")
    with pytest.raises(ValueError, match="cannot be loaded"):
        embed(["bread"], tmp_path)
