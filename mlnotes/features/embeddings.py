"""Sentence embeddings, from any encoder or from a model in ONNX format."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from tqdm.auto import tqdm

from mlnotes._typing import Array

# A model's name or folder, a function from a list of texts to their vectors,
# or an object with such a method ``encode``.
Encoder = Any

EXAMPLE_MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256
_BATCH = 32
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_POOLING, _STEPS = "1_Pooling/config.json", "modules.json"
_PROMPTS = "config_sentence_transformers.json"
# Large weights lie beside the graph: in model.onnx_data, or model.onnx.data.
_FILES = [f"{weights}*" for weights in _WEIGHTS]
_FILES += [_POOLING, _STEPS, _PROMPTS, "tokenizer.json"]


def embed(
    texts: Sequence[str], encoder: Encoder, verbose: bool = False
) -> Array:
    """Return a vector of length 1 for each text.

    Those of a named model are kept in `cache_folder`, and computed once.

    Examples
    --------
    >>> embed(["abc"], lambda texts: [[len(t), 4] for t in texts])
    array([[0.6, 0.8]], dtype=float32)
    """
    distinct = list(dict.fromkeys(texts))
    if isinstance(encoder, str | os.PathLike):
        vectors = _cached(distinct, load_model(os.fspath(encoder)), verbose)
    else:
        encode = getattr(encoder, "encode", encoder)
        if not callable(encode):
            raise ValueError(
                "encoder must be a model's name or folder, or a function "
                f"from a list of texts to their vectors, got {encoder!r}."
            )
        vectors = dict(_encoded(distinct, encode, verbose))
    return normalize(np.array([vectors[text] for text in texts]))


def cache_folder() -> Path:
    """Return the folder that MLNOTES_CACHE names, or else the user's cache."""
    import pooch

    named = os.environ.get("MLNOTES_CACHE")
    return Path(named or pooch.os_cache("mlnotes")).expanduser() / "embeddings"


def pooling_of(folder: Path) -> str:
    """Return ``"mean"`` or ``"cls"``, as sentence-transformers recorded it.

    A model whose vectors are made in any other way is refused.
    """

    def read(name: str) -> Any:
        path = folder / name
        return json.loads(path.read_bytes()) if path.exists() else {}

    pooling = read(_POOLING)
    # Older versions write flags, such as pooling_mode_cls_token.
    modes = pooling.get("pooling_mode") or [
        flag.removeprefix("pooling_mode_").split("_token")[0]
        for flag, is_set in pooling.items()
        if flag.startswith("pooling_mode_") and is_set
    ]
    mode = modes if isinstance(modes, str) else " and ".join(modes) or "mean"
    steps = {step["type"].rpartition(".")[2] for step in read(_STEPS)}
    steps -= {"Transformer", "Pooling", "Normalize"}
    prompts = read(_PROMPTS)
    needs = [f"a step {step}" for step in sorted(steps)]
    if mode not in ("mean", "cls"):
        needs.append(f"{mode!r} pooling")
    if (prompts.get("prompts") or {}).get(prompts.get("default_prompt_name")):
        needs.append("a prompt")
    if needs:
        raise ValueError(
            f"it needs {' and '.join(needs)}, and only plain mean or cls "
            "pooling is done here. From Python, give it as a "
            "SentenceTransformer instead."
        )
    return mode


def fingerprint_of(folder: Path, weights: Path) -> str:
    """A hash of all that decides a model's vectors."""
    digest = hashlib.sha256()
    for part in sorted(weights.parent.glob(f"{weights.name}*")):
        with part.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    digest.update((folder / "tokenizer.json").read_bytes())
    digest.update(bytes([pooling_of(folder) == "cls"]))
    return digest.hexdigest()[:20]


class OnnxModel:
    """A transformer's token vectors, pooled into one for each text."""

    def __init__(self, folder: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.first_token = pooling_of(folder) == "cls"
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.enable_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.session = onnxruntime.InferenceSession(weights)
        self.fingerprint = fingerprint_of(folder, weights)

    def __call__(self, texts: list[str]) -> Array:
        """Return the first token's vector, or the mean over the tokens."""
        tokens = self.tokenizer.encode_batch(texts)
        mask = np.array([each.attention_mask for each in tokens], np.int64)
        offered = {
            "input_ids": np.array([each.ids for each in tokens], np.int64),
            "attention_mask": mask,
            "token_type_ids": 0 * mask,
        }
        inputs = {i.name: offered[i.name] for i in self.session.get_inputs()}
        vectors = self.session.run(None, inputs)[0]
        if self.first_token:
            return vectors[:, 0]
        return np.einsum("it,itd->id", mask / mask.sum(1)[:, None], vectors)


def load_model(name: str) -> OnnxModel:
    """Open a folder, or download a model from the Hugging Face Hub."""
    try:
        import huggingface_hub  # noqa: F401
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError as error:
        raise ImportError(
            f"Embeddings need {error.name}. In the project's folder, run: "
            'pip install ".[embed]"'
        ) from None
    folder = Path(name).expanduser()
    folder = folder.resolve() if folder.is_dir() else _downloaded(name)
    found = [folder / path for path in _WEIGHTS if (folder / path).is_file()]
    if not found or not (folder / "tokenizer.json").is_file():
        raise ValueError(
            f"{name!r} lacks tokenizer.json or model.onnx. Name a model in "
            f"ONNX format, such as {EXAMPLE_MODEL}."
        )
    files = [file for pattern in _FILES for file in folder.glob(pattern)]
    changed = frozenset((file, file.stat().st_mtime_ns) for file in files)
    try:
        return _opened(folder, found[0], changed)
    except Exception as error:  # onnxruntime's errors share no narrower class
        raise ValueError(f"{name!r} cannot be loaded: {error}") from error


@lru_cache(maxsize=4)
def _opened(folder: Path, weights: Path, changed: frozenset) -> OnnxModel:
    """It is opened again once its files have ``changed``."""
    return OnnxModel(folder, weights)


@cache
def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # nor do the Hub's
        raise ValueError(
            f"{name!r} is no folder, and no model of that name could be "
            f"downloaded ({type(error).__name__}). Check the name and your "
            f"connection; one model is {EXAMPLE_MODEL}."
        ) from error


def _cached(
    texts: list[str], model: OnnxModel, verbose: bool
) -> dict[str, Array]:
    """The cache holds a hash of each text, and never the text."""
    keys = {
        text: hashlib.sha256(text.encode(errors="replace")).digest()
        for text in texts
    }
    path = cache_folder() / f"{model.fingerprint}.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    vectors = {}
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS v (key PRIMARY KEY, v)")
            for text, key in keys.items():
                for (raw,) in store.execute(
                    "SELECT v FROM v WHERE key=?", [key]
                ):
                    vectors[text] = np.frombuffer(raw, np.float32)
            new = [text for text in texts if text not in vectors]
            for k, (text, vector) in enumerate(_encoded(new, model, verbose)):
                vectors[text], row = vector, (keys[text], vector.tobytes())
                store.execute("INSERT OR REPLACE INTO v VALUES (?, ?)", row)
                if (k + 1) % _BATCH == 0:  # an interrupted run keeps its work
                    store.commit()
            store.commit()
    except sqlite3.Error as error:
        raise OSError(
            f"The cache {path} cannot be used ({error}). Delete it, or set "
            "MLNOTES_CACHE to another folder."
        ) from error
    return vectors


def _encoded(
    texts: list[str], encode: Callable[[list[str]], Any], verbose: bool
) -> Iterator[tuple[str, Array]]:
    # Texts of one length need no padding.
    texts = sorted(texts, key=len)
    hidden = not (verbose and texts)
    with tqdm(total=len(texts), desc="Embedding", disable=hidden) as bar:
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            vectors = np.asarray(encode(batch), dtype=np.float32)
            if vectors.ndim != 2 or len(vectors) != len(batch):
                raise ValueError(
                    "The encoder must return a vector for each text. For "
                    f"{len(batch)} texts it returned shape {vectors.shape}."
                )
            if not np.isfinite(vectors).all():
                raise ValueError("The encoder returned NaN or infinity.")
            yield from zip(batch, vectors, strict=True)
            bar.update(len(batch))
