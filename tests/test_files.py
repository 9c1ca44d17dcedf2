"""Packing and encodings."""

import bz2
import gzip

import pytest

from mlnotes import _files as files

TEXT = "café,naïve €\r\n1,2\r\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_packing_is_told_by_content_not_by_name(write, pack):
    assert files.read_bytes(write("a.gz", pack(b"BZh1,b\n"))) == b"BZh1,b\n"


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_a_damaged_packed_file_is_refused(write, pack):
    packed = pack(b"a,b\n" * 1000)
    for content in (packed[:-9], packed[:20] + b"\xff" * 9 + packed[29:]):
        with pytest.raises(ValueError, match="a.bin: .*damaged or cut short"):
            files.read_bytes(write("a.bin", content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_the_limit_is_on_the_unpacked_size(write, monkeypatch, pack):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    assert len(files.read_bytes(write("a", pack(b"1" * 2**20)))) == 2**20
    with pytest.raises(ValueError, match="limit of 1 MiB"):
        files.read_bytes(write("a", pack(b"1" * (2**20 + 1))))


def test_what_is_not_a_file_with_content_is_named(write, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent: there is no such"):
        files.read_bytes(tmp_path / "absent")
    with pytest.raises(ValueError, match="is a folder"):
        files.read_bytes(tmp_path)
    for content in (b"", b" \n", gzip.compress(b"")):
        with pytest.raises(ValueError, match="is empty"):
            files.read_bytes(write("a", content))


TEXTS = {
    "accents": TEXT,
    "tiny": "tags\n€5\n",
    "digits": "é,y\r\n" + "0.84443,-12.097\r\n" * 99,
    "late accent": "id,tags\n" + "1,plain\n" * 200_000 + "2,café",
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
)
def test_unicode_is_read_without_a_word(encoding, name):
    assert files.decode(TEXTS[name].encode(encoding), "a") == TEXTS[name]


@pytest.mark.parametrize("name", TEXTS)
def test_windows_1252_is_named_unless_it_was_given(name):
    text, raw = TEXTS[name], TEXTS[name].encode("cp1252")
    with pytest.warns(UserWarning, match="as Windows-1252.*encoding="):
        assert files.decode(raw, "a") == text
    assert files.decode(raw, "a", "cp1252") == text


def test_the_warning_shows_what_a_wrong_guess_gives():
    with pytest.warns(UserWarning, match="line 2: .* gives 'cafÃ©'"):
        files.decode("a\ncafé\n".encode() + b"\xe9\n", "a")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_found_in_other_scripts(encoding):
    text = "題名,分類\n一つの話,料理\n"
    assert files.decode(text.encode(encoding), "a") == text


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("é é\n".encode("utf-8-sig") + b"\xe9,", "line 2: byte 0xe9"),
        (b"a\nb\n\x81", "line 3: byte 0x81"),
        (b"a,b\n1,\x002\n" + b"3,4\n" * 20, "line 2: a zero byte"),
        ("a\nb".encode("utf-16")[:-1], "line 2"),
    ],
)
def test_damaged_text_is_refused_with_its_line(raw, cause):
    with pytest.raises(ValueError, match=cause):
        files.decode(raw, "a")
