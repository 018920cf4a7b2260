"""Ten kinds of fault that users of neighbouring tools have reported, each through a real filter."""

import orjson


def test_a_retweet_is_not_cut_off(run):
    original = {"text": "Bridge shut in Ni…", "extended_tweet": {"full_text": "Bridge shut in Niš, 2 hurt"}}
    [record] = run(
        "tokenize", stdin=orjson.dumps({"text": "RT @b: Bridge shut…", "retweeted_status": original})
    ).records
    assert record["text"] == "Bridge shut in Niš, 2 hurt"
    assert record["retweet_of"]


def test_a_64_bit_id_is_not_rounded(run):
    done = run(
        "tokenize",
        stdin='{"id":1311490757518839817,"text":"x"}\n{"id":1.3e18,"id_str":"1311490757518839819","text":"x"}',
    )
    assert done.column("id") == ["1311490757518839817", "1311490757518839819"]


def test_one_broken_line_does_not_end_the_run(run, tmp_path):
    (tmp_path / "dump").write_text('{"text":"a"}\n{"text":"b{"text":"c"}\n{"text":"d"}\n')
    done = run("tokenize dump", cwd=tmp_path)
    assert done.column("text") == ["a", "", "d"]
    assert done.messages[0].startswith("tokenize: dump: line 2: ")


def test_keep_alive_lines_and_notices_are_counted_and_not_logged(run):
    done = run("tokenize --stats -", stdin='{"text":"a"}\r\n\r\n{"limit":{"track":3}}\r\n')
    assert (done.status, done.messages, done.column("text"), done.records[-1]["ignored"]) == (0, [], ["a", None], 2)


def test_a_v2_page_needs_no_flattening(run):
    assert run("tokenize", stdin='{"data":[{"id":"5","text":"x"},{"id":"6","text":"y"}],"meta":{}}').column("id") == [
        "5",
        "6",
    ]


def test_an_unknown_field_passes_through(run):
    assert run("stfilters annotate", stdin='{"text":"a","unheard_of":{"x":[1]}}').column("unheard_of") == [{"x": [1]}]


def test_a_line_break_in_a_cell_splits_no_row_and_glues_no_words(run):
    [record] = run("tokenize", stdin='id,text\n1,"Flood in\nVarna"\n').records
    assert (record["text"], record["tokens"]) == ("Flood in\nVarna", ["Flood", "in", "Varna"])


def test_links_mentions_hashtags_and_emoticons_stay_whole_and_unescaped(run):
    text = "@flood_bot M4.1 & more http://t.co/xY2 #sel :-)"
    assert run("tokenize --format text --lang en", stdin=text).column("tokens") == [text.split()]


def test_language_id_copes_with_capitals_and_abstains(run):
    texts = ["HOCHWASSER IN KÖLN HEUTE FRÜH", "СИЛНО ЗЕМЕТРЕСЕНИЕ В ПЕРНИК", "http://t.co/xY2 😱", ""]
    content = b"\n".join(orjson.dumps({"text": text}) for text in texts)
    assert run("tokenize", stdin=content).column("lang") == ["de", "bg", "und", "und"]


def test_python_crfsuite_is_given_nothing_that_crashes_it(run, tmp_path):
    empty = run("stfilters train -o model.stf", cwd=tmp_path)
    assert (empty.status, len(empty.messages), list(tmp_path.iterdir())) == (1, 1, [])
    spans = '[{"start":6,"end":11,"label":"LOCATION"}]'
    odd = f'{{"lang":"en","text":"a\\nb \\ud83d Leeds","tokens":["a\\nb","\\ud83d","Leeds"],"spans":{spans}}}\n'
    assert run("stfilters train -o model.stf", stdin=odd * 20, cwd=tmp_path).status == 0
    done = run("tag-space --jobs 2 --model model.stf", stdin=odd, cwd=tmp_path)
    assert [span["text"] for span in done.records[0]["spans"]] == ["Leeds"]
