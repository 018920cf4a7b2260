"""Numbering the words of a stream."""

from stfilters.text.word_types import WITH_PATH, TypeTable


def test_a_word_keeps_its_number_and_all_links_share_one():
    table = TypeTable()
    first = table.numbers([["flood", "http://example.org/a"], [], ["on"]]).tolist()
    assert [table.words[number] for number in first] == ["flood", "<url>", "on"]
    assert table.numbers([["on", "http://example.org/b", "湯", "flood"]]).tolist() == [first[2], first[1], 3, first[0]]


def test_long_paths_that_differ_only_in_the_order_of_their_last_bits_are_told_apart():
    table, paths = TypeTable(), ["0" * 300 + "01", "0" * 300 + "10"]
    numbers = [table.numbers([[f"flood{WITH_PATH}{path}"]]).item() for path in paths]
    assert [table.given_paths[number] for number in numbers] == paths
