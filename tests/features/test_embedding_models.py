"""What a model's folder says of its vectors. None of this needs a model."""

import json
import sys
from fnmatch import fnmatch
from unittest.mock import Mock

import pytest

from mlnotes.features import embeddings

POOLING = "1_Pooling/config.json"
FLAGS = {"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": False}


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load a folder with these further files, through mock libraries."""
    for name in "huggingface_hub", "onnxruntime", "tokenizers":
        monkeypatch.setitem(sys.modules, name, Mock())

    def run(files):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        files = {"onnx/model.onnx": "graph", "tokenizer.json": {}} | files
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(json.dumps(content))
        return embeddings.load_model(str(folder))

    return run


@pytest.mark.parametrize(
    ("settings", "first_token"),
    [
        ({"pooling_mode": "cls"}, True),
        ({"pooling_mode": ["cls"]}, True),
        (FLAGS | {"pooling_mode_cls_token": True}, True),
        ({"pooling_mode": "mean", "pooling_mode_cls_token": True}, False),
        (FLAGS | {"pooling_mode_mean_tokens": True}, False),
        (FLAGS, False),
    ],
)
def test_both_spellings_of_the_pooling_are_read(load, settings, first_token):
    model = load({POOLING: settings})
    assert model.first_token is first_token
    assert (model.fingerprint != load({}).fingerprint) is first_token


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        (POOLING, {"pooling_mode": "lasttoken"}, "'lasttoken' pooling"),
        (POOLING, {"pooling_mode": ["cls", "mean"]}, "'cls and mean'"),
        (POOLING, FLAGS | {"pooling_mode_max_tokens": True}, "'max'"),
        (POOLING, dict.fromkeys(FLAGS, True), "'cls and mean'"),
        (
            "modules.json",
            [{"type": "a.Pooling"}, {"type": "a.Dense"}],
            "Dense",
        ),
        (
            "config_sentence_transformers.json",
            {"prompts": {"q": "query: "}, "default_prompt_name": "q"},
            "a prompt",
        ),
    ],
)
def test_vectors_that_are_made_otherwise_are_refused(
    load, name, settings, cause
):
    with pytest.raises(ValueError, match=cause):
        load({name: settings})


@pytest.mark.parametrize(
    "name", ["onnx/model.onnx_data", "onnx/model.onnx.data"]
)
def test_weights_beside_the_graph_are_hashed_and_fetched(load, name):
    assert load({name: 1}).fingerprint != load({name: 2}).fingerprint
    download = sys.modules["huggingface_hub"].snapshot_download
    download.side_effect = OSError
    with pytest.raises(ValueError, match="could be downloaded"):
        embeddings.load_model("someone/a-model")
    patterns = download.call_args.kwargs["allow_patterns"]
    assert any(fnmatch(name, pattern) for pattern in patterns)
