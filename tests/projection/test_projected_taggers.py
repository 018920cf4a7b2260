import pytest

import stfilters


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        (
            "de",
            "Ein Erdbeben hat das Dorf zerstört, sagte die Polizei.",
            {"Erdbeben": "OCCURRENCE", "zerstört": "OCCURRENCE", "sagte": "REPORTING"},
        ),
        (
            "bg",
            "Земетресение е разрушило селото, съобщи полицията.",
            {"Земетресение": "OCCURRENCE", "разрушило": "OCCURRENCE", "съобщи": "REPORTING"},
        ),
    ],
)
def test_tag_time_finds_the_heads_of_events_and_not_their_auxiliaries(lang, text, expected):
    [record] = stfilters.annotate([{"text": text, "lang": lang}], steps=["tag-time"])
    assert {span["text"]: span["class"] for span in record["spans"]} == expected
