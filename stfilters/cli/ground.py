"""`ground`: places and locations from the gazetteer."""

from stfilters.cli.filters import filter_command
from stfilters.places.stage import Grounder
from stfilters.records import Stage


@filter_command
def ground() -> Stage:
    """Link places to GeoNames, and locate each post.

    Example: ground dump.jsonl | jq -c .location
    """
    return Grounder()
