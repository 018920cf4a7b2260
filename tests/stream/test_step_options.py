"""A step's options, as the Python API takes them."""

import pytest

import stfilters
from stfilters import packs
from stfilters.errors import StfiltersError


@pytest.mark.parametrize("countries", ["US", ["US"], ("US",)])
def test_a_steps_options_may_be_written_as_is_usual_in_python(countries):
    options = {"countries": countries, "gazetteer": str(packs.MODELS / "gazetteer.stf")}
    [record] = stfilters.annotate([{"text": "Storm in Birmingham", "lang": "en"}], [("ground", options)])
    assert record["location"]["admin1"] == "Alabama"


def test_an_unknown_option_of_a_step_is_named():
    with pytest.raises(StfiltersError, match=r"ground has no option 'country'; it has .*countries"):
        stfilters.annotate(["Storm"], [("ground", {"country": "US"})])


def test_a_file_that_is_edited_between_two_calls_is_read_again(tmp_path):
    steps = [("tag-space", {"names": tmp_path / "names.txt"})]
    for name in ("wibble", "wobbles"):
        (tmp_path / "names.txt").write_text(name)
        [record] = stfilters.annotate([{"text": "wibble or wobbles", "lang": "en"}], steps)
        assert [span["text"] for span in record["spans"]] == [name]
