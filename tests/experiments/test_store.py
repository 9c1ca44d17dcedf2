import pytest

from mlnotes.experiments._runner.store import Store


def test_a_torn_line_loses_only_itself(tmp_path):
    path = tmp_path / "store"
    store = Store(path)
    store.add("a", {"value": 1})
    store.add("b", {"value": 2})
    whole = path.read_bytes()
    for lost in range(1, 30):
        path.write_bytes(whole[:-lost])
        Store(path).add("c", {"value": 3})
        assert list(Store(path).records) == ["a", "c"]


def test_the_first_format_still_opens(tmp_path):
    (tmp_path / "store").write_text('\n{"format": 1, "key": "a", "value": 1}')
    assert Store(tmp_path / "store").records["a"]["value"] == 1


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    line = '{"format": 2, "key": "a"}'
    (tmp_path / "store").write_text(line)
    with pytest.raises(ValueError, match="format 2"):
        Store(tmp_path / "store")
    assert (tmp_path / "store").read_text() == line


def test_forgetting_some_records_keeps_the_rest(tmp_path):
    store = Store(tmp_path / "store")
    for k, (data, method) in enumerate(["ax", "ay", "by"]):
        store.add(str(k), {"dataset": data, "settings": {"method": method}})
    store.forget(["a"], ["y"])
    store.add("3", {"value": 3})
    assert list(Store(tmp_path / "store").records) == ["0", "2", "3"]
