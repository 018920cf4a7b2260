"""What holds for any input, by seeded search."""

import csv
import io

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stfilters
from fuzz import targets
from stfilters.stream import documents, sources

seeded = settings(derandomize=True, deadline=None, database=None)

TEXT = "quake in Leeds Köln Перник yesterday gestern вчера 5 May 14:30 at ago hours #Sofia @a , . 😱 http://t.co/a"
posts = st.fixed_dictionaries(
    {"text": st.lists(st.sampled_from(TEXT.split()) | st.text(max_size=4), max_size=12).map(" ".join)},
    optional={"lang": st.sampled_from(["en", "de", "bg", "fr"]), "created_at": st.just("2015-05-13T14:30:00Z")},
)
awkward_text = st.text(' ab,;"\\{}[]\t\né😱', max_size=12)
scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | awkward_text
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(awkward_text, inner, max_size=2), max_leaves=5
)


def _pieces(content, cuts):
    cuts = sorted({cut % (len(content) + 1) for cut in cuts})
    return [content[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _items(batches):
    return [pair for batch in batches for pair in zip(*batch, strict=True)]


@settings(seeded, max_examples=40)
@given(st.lists(posts, max_size=5))
def test_spans_fit_the_text_a_second_run_changes_nothing_and_the_batch_does_not_matter(batch):
    records = stfilters.annotate(batch, on_error="fail")
    for record in records:
        targets.check_record(record)
    assert orjson.dumps(stfilters.annotate(records)) == orjson.dumps(records)
    assert [record for post in batch for record in stfilters.annotate([post])] == records


@seeded
@given(st.text('{}[]",\\ a\n', max_size=40).map(str.encode), st.lists(st.integers(0)))
def test_it_does_not_matter_in_what_pieces_the_input_arrives(content, cuts):
    for split in (sources.split_lines, documents.split_objects):
        assert _items(split(_pieces(content, cuts))) == _items(split([content]))


@seeded
@given(
    st.lists(st.dictionaries(awkward_text, values, max_size=3), max_size=4), st.sampled_from([0, orjson.OPT_INDENT_2])
)
def test_an_array_gives_its_objects(objects, layout):
    content = orjson.dumps(objects, option=layout)
    assert [orjson.loads(item) for _, item in _items(documents.split_objects([content]))] == orjson.loads(content)


@seeded
@given(
    st.lists(awkward_text.map(lambda text: text.strip(" ")), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_a_csv_writer_wrote_is_read_back(texts, separator, line_end):
    file = io.StringIO()
    rows = [("id", "text", "note"), *((number, text, "x") for number, text in enumerate(texts))]
    csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
    output = targets.read_dump([file.getvalue().encode()])
    assert [orjson.loads(line)["text"] for line in output.splitlines()] == texts


def _places(value):
    """Each container in `value`, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@pytest.mark.parametrize("seed", sorted((targets.SEEDS / "dump").glob("*.json")), ids=lambda path: path.stem)
@settings(seeded, max_examples=60)
@given(data=st.data())
def test_any_value_in_any_field_gives_a_record_or_an_error_record(seed, data):
    document = orjson.loads(seed.read_bytes())
    places = list(_places(document))
    container, key = places[data.draw(st.integers(0, len(places) - 1))]
    container[key] = data.draw(values)
    targets.dump(orjson.dumps(document))


@pytest.mark.parametrize("name", targets.TARGETS)
def test_the_fuzzers_seeds_and_finds_pass(name):
    seeds = list((targets.SEEDS / name).iterdir())
    assert seeds
    for seed in seeds:
        targets.TARGETS[name](seed.read_bytes())
