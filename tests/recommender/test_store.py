import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from recommender import store
from recommender.dataset import Dataset


def written(value, folder):
    path = folder / "file"
    path.unlink(missing_ok=True)
    path.write_bytes(b"".join(store.encode(value)))
    return path


@given(arrays(st.sampled_from(["?", "i4", "u8", "f4", "U3"]), array_shapes(min_side=0)), st.booleans())
def test_arrays_come_back_equal_and_read_only(tmp_path_factory, array, transposed):
    array = array.T if transposed else array
    loaded = store.load(written({"odd": np.ones(3, bool), "array": array}, tmp_path_factory.getbasetemp()))
    np.testing.assert_array_equal(loaded["array"], array, strict=True)
    assert not loaded["array"].flags.writeable


def test_data_set_comes_back_whole(tmp_path):
    data = Dataset.from_records({"a": ["x"], "b": []}, {7: {"a": 4.5}}, [(7, "b", "Y")])
    loaded = store.load(written(data, tmp_path))
    assert loaded.catalogue.tags == ["x", "y"]
    assert loaded.item_tags.toarray().tolist() == [[1, 0], [0, 1]]
    assert loaded.profiles.ratings.toarray().tolist() == [[4.5, 0]]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: b"x" + data[1:]])
def test_any_damage_is_noticed(tmp_path, damage):
    path = written(np.arange(9), tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(store.DamagedFileError):
        store.load(path)
