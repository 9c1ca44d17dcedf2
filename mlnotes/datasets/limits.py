"""How large a file may be, and the errors that name a place in it."""

from mlnotes._typing import PathLike

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000_000
MAX_DENSE_CELLS = 250_000_000
# A table is held as strings, which take many times the room of numbers.
MAX_TABLE_ROWS = 2_000_000
MAX_TABLE_COLUMNS = 100_000
MAX_TABLE_CELLS = 100_000_000
MAX_TAGS = 50_000


def file_error(
    path: PathLike, cause: str, line: int | None = None
) -> ValueError:
    """Return the one-line error that names a file, a line and a cause."""
    where = f"{path}" if line is None else f"{path}, line {line}"
    return ValueError(" ".join(f"{where}: {cause}".splitlines()))


def shown(value: str) -> str:
    """Quote a piece of a file for a message, shortened if it is long."""
    return repr(value if len(value) <= 40 else value[:37] + "...")


def check_limit(
    path: PathLike, count: int, limit: int, what: str, line: int | None = None
) -> None:
    """Refuse a count above its limit."""
    if count > limit:
        raise file_error(
            path,
            f"the {what} are past the limit of {limit:,}; split the file or "
            "read a part.",
            line,
        )


def check_bytes(size: int, path: PathLike) -> None:
    """Refuse a file that unpacks to more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise file_error(
            path,
            f"larger than the limit of {MAX_BYTES / 2**20:,.0f} MiB unpacked; "
            "split it or read a part.",
        )
