"""The files behind the named data sets: found on disk, or downloaded."""

import hashlib
import json
import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TypedDict

_TIMEOUT_SECONDS = 30


class Entry(TypedDict):
    """One file of the manifest."""

    file: str
    url: str
    sha256: str
    bytes: int


@cache
def manifest() -> dict[str, list[Entry]]:
    """Return the files of each data set, with pinned addresses and hashes."""
    source = files("mlnotes.datasets") / "data" / "manifest.json"
    return json.loads(source.read_text(encoding="utf-8"))


def data_folder() -> Path:
    """Return the folder that MLNOTES_DATA names, or else the user's cache."""
    if named := os.environ.get("MLNOTES_DATA"):
        return Path(named).expanduser()
    import pooch

    return Path(pooch.os_cache("mlnotes"))


def fetch(entry: Entry, *, progress: bool = True) -> Path:
    """Return the path of a verified file, downloading it if need be.

    A download takes the file's name only once its hash is right. Every
    failure raises OSError with a message that says what to do.
    """
    path = data_folder() / entry["file"]
    if not _is_sound(path, entry):
        _download(entry, path, progress)
    return path


def _is_sound(path: Path, entry: Entry) -> bool:
    if not path.is_file() or path.stat().st_size != entry["bytes"]:
        return False
    return hashlib.sha256(path.read_bytes()).hexdigest() == entry["sha256"]


def _download(entry: Entry, path: Path, progress: bool) -> None:
    import pooch
    from requests import exceptions
    from tqdm import tqdm

    state = "has the wrong hash" if path.exists() else "is missing"
    bar = tqdm(
        desc=path.name,
        total=entry["bytes"],
        unit="B",
        unit_scale=True,
        leave=False,
        disable=not progress,
    )
    logger = pooch.get_logger()  # It would repeat what the bar says.
    was_disabled, logger.disabled = logger.disabled, True
    try:
        pooch.retrieve(
            entry["url"],
            entry["sha256"],
            fname=path.name,
            path=path.parent,
            downloader=pooch.HTTPDownloader(
                progressbar=bar if progress else False,
                chunk_size=2**16,
                timeout=_TIMEOUT_SECONDS,
            ),
        )
    except exceptions.HTTPError as error:
        status = getattr(error.response, "status_code", "unknown")
        cause = f"the server answered with status {status}. Try again later"
    except exceptions.ChunkedEncodingError:
        cause = "the download was interrupted. Try again"
    except exceptions.RequestException:
        cause = "the server cannot be reached. Go online and try again"
    except ValueError:
        cause = (
            "the download has the wrong SHA-256 hash and was discarded. "
            "Check for a proxy or a login page and try again"
        )
    except OSError as error:
        reason = error.strerror or "Permission denied"
        cause = (
            f"its folder cannot be written to ({reason}). Set "
            "MLNOTES_DATA to a writable folder"
        )
    else:
        # Temporary files are private, but a data folder is often shared.
        path.chmod(path.parent.stat().st_mode & 0o644)
        return
    finally:
        bar.close()
        logger.disabled = was_disabled
    raise OSError(
        f"{path} {state}, and {cause}, or get {entry['url']} another way and "
        "put it in the folder that MLNOTES_DATA names."
    )
