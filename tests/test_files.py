"""Packing, encodings, and writing all or none."""

import bz2
import gzip
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mlnotes._atomic import all_or_none, atomic
from mlnotes.datasets import limits
from mlnotes.datasets.input_file import InputFile, read_bytes

TEXT = "café,naïve €\r\n1,2\r\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_packing_is_told_by_content_not_by_name(write, pack):
    assert read_bytes(write("a.gz", pack(b"BZh1,b\n"))) == b"BZh1,b\n"


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_a_damaged_packed_file_is_refused(write, pack):
    packed = pack(b"a,b\n" * 1000)
    for content in (packed[:-9], packed[:20] + b"\xff" * 9 + packed[29:]):
        with pytest.raises(ValueError, match="a.bin: .*damaged or cut short"):
            read_bytes(write("a.bin", content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_the_limit_is_on_the_unpacked_size(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    assert len(read_bytes(write("a", pack(b"1" * 2**20)))) == 2**20
    with pytest.raises(ValueError, match="limit of 1 MiB"):
        read_bytes(write("a", pack(b"1" * (2**20 + 1))))


def test_what_is_not_a_file_with_content_is_named(write, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent: there is no such"):
        read_bytes(tmp_path / "absent")
    with pytest.raises(ValueError, match="is a folder"):
        read_bytes(tmp_path)
    for content in (b"", b" \n", gzip.compress(b"")):
        with pytest.raises(ValueError, match="is empty"):
            read_bytes(write("a", content))


TEXTS = {
    "accents": TEXT,
    "tiny": "tags\nthé\n",
    "digits": "é,y\r\n" + "0.84443,-12.097\r\n" * 99,
    "late accent": "id,tags\n" + "1,plain\n" * 200_000 + "2,café",
}


@pytest.fixture
def source(write):
    return lambda raw, encoding=None: InputFile(write("a", raw), encoding)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
    + ["cp1252"],
)
def test_any_encoding_but_utf8_is_named(source, encoding, name):
    read = source(TEXTS[name].encode(encoding))
    assert read.text == TEXTS[name]
    assert (encoding[:6] in read.note) != encoding.startswith("utf-8")


@pytest.mark.parametrize(
    "encoding, words",
    [
        ("cp1252", "crème brûlée à la maison"),
        ("cp1252", "jamón y piña para el niño"),
        ("cp1252", "smörgås med kött och blåbär"),
        ("cp1250", "mąka, żółty ser i śledź"),
        ("cp1251", "хлеб да соль на обед"),
        ("gbk", "面包和汤是我们的晚饭"),
        ("cp949", "빵과 수프 그리고 맛있는 저녁"),
        ("utf-8", "pão com açúcar, limão e maçã"),
        ("utf-8", "🍎 ★★ °C ½ @@ #$% a€b"),
    ],
)
def test_common_code_pages_are_told_apart(source, encoding, words):
    text = "id,text\n" + "".join(f"{k},{words}\n" for k in range(40))
    assert source(text.encode(encoding)).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "BMI,tags\n22,café\n",
        "ID3,tags\n1,café\n",
        'page,tags\n<meta charset="windows-1252">,café\n',
        'page,tags\n<?xml version="1.0" encoding="utf-8"?>,café\n',
    ],
)
def test_what_cells_say_does_not_decide_the_encoding(source, text, encoding):
    assert source(text.encode(encoding)).text == text


def test_the_note_shows_what_a_wrong_guess_gives(source):
    read = source("a\ncafé\n".encode() + b"\xe9\n")
    assert repr(read.text.split()[1]) in read.note
    assert "encoding=" in read.note


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_found_in_other_scripts(source, encoding):
    text = "題名,分類\n一つの話,料理\n"
    assert source(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("raw", "encoding", "cause"),
    [
        ("é é\n".encode("utf-8-sig") + b"\xe9,", "utf-8", "line 2: byte 0xe9"),
        (b"a\nb\n\x81", "cp1252", "line 3: byte 0x81"),
        (b"a,b\n1,\x002\n" + b"3,4\n" * 20, None, "line 2: a zero byte"),
        ("a\nb".encode("utf-16")[:-1], None, "line [12]"),
    ],
)
def test_damaged_text_is_refused_with_its_line(source, raw, encoding, cause):
    with pytest.raises(ValueError, match=cause):
        print(source(raw, encoding).text)


@pytest.mark.parametrize(
    "raw, encoding",
    [
        ("\ufeffé,a,é".encode("utf-16-be"), None),
        (b"\x87\x90,a,\xed\x40", "cp932"),  # which has two codes for each
    ],
)
def test_a_splice_copies_every_other_byte(source, raw, encoding):
    read = source(raw, encoding)
    a, longer = (text.encode(read.codec) for text in ("a", "a;b"))
    assert read.splice([(2, 3, "a;b")]) == raw.replace(a, longer)


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_an_output_is_as_private_as_its_input(write, tmp_path, mode, exists):
    (private := write("in", "a")).chmod(mode)
    if exists:
        write("out", "old").chmod(0o644)
    previous = os.umask(0o022)
    with (
        all_or_none(private_as=[private]) as drafts,
        drafts.open(tmp_path / "out") as stream,
    ):
        assert stat.S_IMODE(os.fstat(stream.fileno()).st_mode) == mode
    os.umask(previous)
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == mode


def test_the_draft_of_a_killed_run_is_removed_by_the_next(tmp_path):
    code = (
        "import os, sys; from mlnotes._atomic import atomic\n"
        "with atomic(sys.argv[1]): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "c"], check=False)
    assert len(os.listdir(tmp_path)) == 1
    with atomic(tmp_path / "running"):
        write_both(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["a", "b", "running"]


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks and modes")
def test_a_replaced_file_keeps_its_link_and_its_mode(tmp_path):
    target, link = tmp_path / "a.csv", tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    with atomic(link) as stream:
        stream.write(b"new")
        assert target.read_bytes() == b""
    assert link.is_symlink() and target.read_bytes() == b"new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with atomic(pipe) as stream:
        stream.write(b"new")
    assert os.read(reader, 9) == b"new" and pipe.is_fifo()
    os.close(reader)


def write_both(folder):
    with all_or_none() as drafts:
        for name in "ab":
            with drafts.open(folder / name) as stream:
                stream.write(b"new")


def test_an_interruption_between_renames_finishes_them(tmp_path, monkeypatch):
    replace = Path.replace

    def interrupted(draft, target):
        replace(draft, target)
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_both(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]


def test_writing_leaves_signals_alone_and_works_in_a_thread(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    write_both(tmp_path)
    assert signal.getsignal(signal.SIGTERM) == before
    with ThreadPoolExecutor() as pool:
        pool.submit(write_both, tmp_path).result()
