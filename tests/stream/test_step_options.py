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
