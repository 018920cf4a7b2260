import numpy as np
import pytest

from stfilters import archive
from stfilters.errors import StfiltersError
from stfilters.outputs import open_output


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "file.stf"
    archive.write(path, "toy", 1, {"name": "Köln"}, {"grid": np.arange(6).reshape(2, 3).T, "none": np.zeros(0)})
    return path


def test_round_trip(path):
    meta, arrays = archive.read(path, "toy", 1)
    assert meta == {"name": "Köln"}
    assert {name: array.tolist() for name, array in arrays.items()} == {"grid": [[0, 3], [1, 4], [2, 5]], "none": []}


def test_every_changed_byte_is_noticed(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(StfiltersError, match=r"damaged|is not a stfilters toy file"):
            archive.read(path, "toy", 1)


@pytest.mark.parametrize(
    ("kind", "version", "message"),
    [("gazetteer", 1, "is a toy file, but a gazetteer file is needed"), ("toy", 2, "has toy format 1")],
)
def test_another_kind_or_version_is_named(path, kind, version, message):
    with pytest.raises(StfiltersError, match=message):
        archive.read(path, kind, version)


def test_a_private_file_stays_private(path):
    path.chmod(0o600)
    archive.write(path, "toy", 1, {}, {})
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_file(path):
    before = path.read_bytes()
    with pytest.raises(KeyboardInterrupt), open_output(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
