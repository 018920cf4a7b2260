"""What the EVENT teacher learns from, on invented texts. A [word] is an event, and a word? is unknown."""

import gzip
import lzma

from recipes.corpora import fingerprint
from recipes.credence.examples import key_of
from recipes.event import lessons
from stfilters.text.stage import Tokenizer


def shown(record):
    forms = {lessons.NO_EVENT: "{}", lessons.EVENT: "[{}]", lessons.UNKNOWN: "{}?"}
    return " ".join(forms[n].format(token) for token, n in zip(record["tokens"], record["allowed"], strict=True))


def span(text, words, **fields):
    return {"start": text.index(words), "end": text.index(words) + len(words), "text": words, "label": "EVENT"} | fields


def english(text, classes):
    return {"lang": "en", "text": text, "spans": [span(text, words, **{"class": c}) for words, c in classes.items()]}


def test_gold_marks_heads_and_leaves_states_unknown():
    record = english("Ann was ill and checked into a clinic", {"ill": "STATE", "checked into": "OCCURRENCE"})
    assert shown(*lessons.ecbplus([record])) == "Ann was ill? and [checked] into a clinic"


def test_partly_annotated_gold_denies_only_words_known_to_be_no_events():
    complete = lessons.ecbplus([english("The mill burned and fell", {"burned": "OCCURRENCE", "fell": "OCCURRENCE"})])
    record = english("The mill burned and fell and smoked", {"fell": "OCCURRENCE"})
    assert shown(*lessons.eventstoryline([record], complete)) == "The mill burned? and [fell] and smoked?"


def test_german_triggers_say_nothing_of_other_words():
    text = "Ulm: Straße komplett gesperrt, 3 Busse warten am Firmensitz"
    record = {"lang": "de", "text": text, "spans": [span(text, "komplett gesperrt")]}
    record["events"] = [{"args": [span(text, "Ulm", source_label="location-city")]}]
    record["other_spans"] = [span(text, "Firmensitz", label="trigger")]
    found = lessons.german_incidents([record, record | {"spans": []}])
    assert [*map(shown, found)] == ["Ulm : Straße? komplett? [gesperrt] , 3 Busse? warten? am? Firmensitz?"]


def test_a_projected_label_stands_only_where_the_word_agrees():
    text = "Er hat gewonnen und lacht im Haus"
    [record] = Tokenizer()([{"lang": "de", "text": text, "spans": [span(text, "hat gewonnen"), span(text, "Haus")]}])
    found = lessons.projected_lesson(record, lambda word: 0.9 * (word in ("gewonnen", "lacht")))
    assert shown(found) == "Er hat [gewonnen] und lacht? im Haus?"


def test_labels_find_their_posts_by_key(tmp_path):
    posts = {"en": "Good morning\nA fire, unlabelled\n", "de": "#Stau nach Panne\n", "bg": ""}
    (raw := tmp_path / "text" / "raw").mkdir(parents=True)
    for lang, lines in posts.items():
        (raw / f"{lang}.tweets.txt.xz").write_bytes(lzma.compress(lines.encode()))
    (stream := tmp_path / "events" / "crisis-stream").mkdir(parents=True)
    (stream / "train.jsonl.gz").write_bytes(gzip.compress(b""))
    labels = tmp_path / "labels.tsv"
    labels.write_text(f"en\t{key_of('Good morning')}\tnone\nde\t{key_of('#Stau nach Panne')}\t1-5 11-16?\n")
    assert [*map(shown, lessons.tweets(tmp_path, labels))] == ["Good morning", "[#Stau] nach Panne?"]


def test_held_out_and_repeated_texts_are_dropped():
    records = [{"text": text} for text in ("Fire in Leeds", "RT @ann: fire in Leeds!", "Flood in York")]
    assert lessons.unseen(records, {fingerprint("flood in york")}) == records[:1]
