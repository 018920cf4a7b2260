"""`--careful`, with tiny students of random weights that go through the export. All posts are invented."""

import json
import os
import pickle
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stfilters
from recipes.space.export import export
from stfilters import packs
from stfilters.cli.commands import COMMANDS, load
from stfilters.corrections import correct
from stfilters.errors import StfiltersError
from stfilters.space import careful
from stfilters.space.careful import Careful
from stfilters.space.stage import SpaceTagger
from stfilters.tagging.model import Model
from stfilters.tagging.pieces import END, LONGEST_POST, START, WordPieces
from stfilters.tagging.student import TAGS, Student
from tests.space.tiny_student import NAMES, POSTS, STUDENT_TAGS, vocabulary, write_student

EVERY_POST = (-1, 2)  # as the band of doubt


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    kinds = (None, "O", "B-PERSON", "B-LOCATION", "I-LOCATION")
    return {always: write_student(tmp_path_factory.mktemp("student"), always) for always in kinds}


@pytest.fixture(scope="module")
def students(folders):
    return {always: Student(folder / "models" / "careful.stf") for always, folder in folders.items()}


@pytest.fixture
def use(students, monkeypatch):
    """Puts one of the students in the place of the shipped one."""
    return lambda always=None: monkeypatch.setattr(careful, "shipped_student", lambda: students[always])


def tagger(model=None, names=None, **how):
    """By default the student alone decides, on every post."""
    stage = SpaceTagger(model, names, careful=True)
    stage.careful = Careful(**{"doubt": EVERY_POST, "weight": 1} | how)
    return stage


def spans(posts, *steps, **options):
    return [record["spans"] for record in stfilters.annotate(posts, steps or ["tag-space"], **options)]


def places(text, stage, lang="en"):
    [found] = spans([{"text": text, "lang": lang}], stage)
    assert all(text[span["start"] : span["end"]] == span["text"] for span in found)
    return [span["text"] for span in found]


# The student.


def test_int8_agrees_with_the_float_model(folders, students):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    model = transformers.BertForTokenClassification.from_pretrained(folders[None]).eval()
    tokens = ["FLOODS", "in", "the", "#Quorley", "@ann", "Шабла", "😱"]
    words = WordPieces(vocabulary().to_str())(tokens)
    pieces, types = zip((START, 0), *((piece, kind) for own, kind in words for piece in own), (END, 0), strict=True)
    firsts = np.cumsum([1, *(len(own) for own, _ in words[:-1])])
    with torch.no_grad():
        scores = model(torch.tensor([pieces]), token_type_ids=torch.tensor([types])).logits[0, firsts]
    expected = scores.log_softmax(-1).numpy()[:, [STUDENT_TAGS.index(tag) for tag in TAGS[1:]]]
    found = students[None].probabilities([tokens])
    assert expected.std(axis=0).min() > 0.2
    assert np.log(found[:, 1:]) == pytest.approx(expected, abs=0.06)
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)


WORDS = st.sampled_from(["in", "the", "a", "b", "Quorley", "#PERNIK", "Шабла", "😱", "x" * 40])
TOKEN_LISTS = st.lists(WORDS, max_size=4) | st.lists(WORDS, min_size=30, max_size=70)


@given(st.lists(TOKEN_LISTS, min_size=1, max_size=12))
@settings(derandomize=True, deadline=None, max_examples=60)
def test_no_bit_of_a_posts_probabilities_depends_on_its_batch(students, posts):
    posts = [*posts, *(tokens[::-1] for tokens in posts)]  # These have the same length, and so share a run.
    alone = [students[None].probabilities([tokens]) for tokens in posts]
    assert list(map(len, alone)) == list(map(len, posts))
    assert students[None].probabilities(posts).tobytes() == np.concatenate(alone).tobytes()


def test_a_long_post_is_read_in_windows_that_see_both_sides_of_each_token(students):
    tokens = ["in"] * 500
    before = students[None].probabilities([tokens])
    for at in range(0, 500, 7):
        after = students[None].probabilities([[*tokens[:at], "the", *tokens[at + 1 :]]])
        changed = (before != after).any(axis=1)
        assert changed[max(at - 10, 0) : at + 10].all()
        assert np.abs(np.flatnonzero(changed) - at).max() < LONGEST_POST


def test_the_export_refuses_a_model_with_other_tags(tmp_path):
    (tmp_path / "config.json").write_text('{"id2label": {"0": "LABEL_0"}}')
    with pytest.raises(StfiltersError, match=r"config\.json: a student must have .* B-LOCATION"):
        export(tmp_path, tmp_path / "careful.stf")


# The stage.

TEXTS = st.lists(st.sampled_from([*NAMES, "in", "at", "near", "the", ",", "\n", "#Nepal", "Road"]), max_size=14)


@given(st.lists(st.tuples(TEXTS.map(" ".join), st.sampled_from(["en", "de", "bg", "fr"])), min_size=2, max_size=10))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_a_posts_spans_are_well_formed_and_do_not_depend_on_its_batch(students, texts):
    posts = [{"text": text, "lang": lang} for text, lang in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(careful, "shipped_student", lambda: students[None])
        stage = tagger(doubt=(0.05, 0.95), weight=0.8)
        together = spans(posts, stage)
        assert together == [spans([post], stage)[0] for post in posts]
    for post, found in zip(posts, together, strict=True):
        assert all(post["text"][span["start"] : span["end"]] == span["text"] != "" for span in found)
        assert all(one["end"] <= other["start"] for one, other in pairwise(found))


def test_the_student_is_asked_only_where_the_crf_is_in_doubt(use):
    use("O")
    default, found = spans(POSTS), spans(POSTS, tagger(doubt=careful.DOUBT))
    assert any(before and not after for before, after in zip(default, found, strict=True))
    assert any(before and before == after for before, after in zip(default, found, strict=True))
    assert spans(POSTS, tagger(doubt=(0.5, 0.5))) == default


def test_the_weight_says_whose_word_counts(use):
    use("O")
    assert places("Road closed in Bangor, Maine", tagger(weight=0.1)) == ["Bangor", "Maine"]
    assert places("Stuck at Manchester Airport again", tagger(weight=0.1)) == ["Manchester Airport"]
    assert places("Stuck at Manchester Airport again", tagger(weight=0.9)) == []


def test_a_persons_name_is_no_place(use):
    use("B-PERSON")
    assert places("Quake hit Sheffield", tagger()) == []


def test_a_span_ends_with_its_line_unless_a_signal_word_leads_on(use):
    use("I-LOCATION")
    assert places("Old Quorley\nNew Zandvale\r\n#Brimmock", tagger()) == ["Old Quorley", "New Zandvale", "Brimmock"]
    assert places("Quorley in\nZandvale", tagger()) == ["Quorley in\nZandvale"]


def test_a_long_post_is_tagged_to_its_end(use):
    use("B-LOCATION")
    names = ["Quorley", "Zandvale", "Brimmock"] * 200
    assert places(" ".join(names), tagger()) == names


def test_the_student_reads_latin_letter_bulgarian_in_cyrillic(use, students, monkeypatch):
    use("B-LOCATION")
    read, probabilities = [], students["B-LOCATION"].probabilities
    monkeypatch.setattr(
        students["B-LOCATION"], "probabilities", lambda posts: probabilities(read.extend(posts) or posts)
    )
    assert places("Golyam pozhar v Shumen tazi vecher", tagger(), "bg")[3] == "Shumen"
    assert read == [["Голям", "пожар", "в", "Шумен", "тази", "вечер"]]


def test_the_rules_and_the_list_of_names_follow(use, tmp_path):
    use("O")
    (tmp_path / "names.txt").write_text("the Rec\n")
    assert places("London and the Rec #PrayForNepal", tagger(names=tmp_path / "names.txt")) == ["the Rec", "Nepal"]


def test_a_language_without_a_model_passes_through(use):
    use("B-LOCATION")
    assert places("Inondations à Lyon", tagger(), "fr") == []


def test_a_model_of_ones_own_is_left_alone_with_a_warning(use):
    use("O")
    stage = tagger(Model.load(packs.MODELS / "en" / "space.stf"))
    posts = [{"text": "Quake hit Sheffield", "lang": "en"}, {"text": "Hochwasser in Passau", "lang": "de"}]
    with pytest.warns(UserWarning, match="language en are tagged by a model of your own") as warned:
        assert [len(found) for found in spans(posts, stage, careful=True)] == [1, 0]
    assert len(warned) == 1


@pytest.mark.parametrize("always", ["O", "B-LOCATION", "I-LOCATION"])
def test_corrections_are_not_undone(use, always):
    use(always)
    lessons = [
        ("we love the old zorbin so much", [{"start": 12, "end": 22, "label": "SPATIAL_ENTITY"}]),
        ("We flew to Paris yesterday", []),
    ]
    posts = [{"text": text, "lang": "en", "spans": own} for text, own in lessons]
    model = correct(stfilters.annotate(posts * 10, ["brown-featurize"]), "space")
    assert [places(text, SpaceTagger()) for text, _ in lessons] == [[], ["Paris"]]
    assert [places(text, tagger(model)) for text, _ in lessons] == [["old zorbin"], []]
    assert spans(POSTS, tagger(model)) != spans(POSTS, SpaceTagger(model))


def test_a_stage_can_be_sent_to_another_process(use):
    use("O")
    assert places("Quake hit Sheffield", pickle.loads(pickle.dumps(tagger()))) == []


def test_python_does_not_pass_over_careful_for_a_stage_object():
    with pytest.raises(StfiltersError, match="give it to SpaceTagger itself"):
        stfilters.annotate(POSTS, [SpaceTagger()], careful=True)


# The commands.


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def command(folders):
    """With a student that finds no place."""

    def run(*arguments, records=POSTS, first=""):
        program = [sys.executable, "-c", f"import sys\n{first}\nimport stfilters.__main__", *map(str, arguments)]
        environment = os.environ | {"STFILTERS_PATH": str(folders["O"])}
        environment.pop("ORT_DISABLE_TELEMETRY", None)
        return subprocess.run(program, input=lines(records), capture_output=True, encoding="utf-8", env=environment)

    return run


def test_the_commands_that_may_tag_places_have_the_option():
    have = {name for name in COMMANDS if any(option.name == "careful" for option in load(name).params)}
    assert have >= {"tag-space", "ground", "annotate", "kafka", "extract-event", "report", "project-annotations"}
    assert have.isdisjoint({"tokenize", "tag-time", "train"})


@pytest.mark.parametrize("name", ["tag-space", "tag-space --jobs 2", "ground", "annotate", "group-events"])
def test_commands_find_what_python_does(use, command, name):
    def found(records):
        return [[span["text"] for span in r["spans"] if span["label"] not in ("TIMEX", "EVENT")] for r in records]

    use("O")
    done = command(*name.split(), "--careful")
    assert (done.returncode, done.stderr) == (0, "")
    expected = found(stfilters.annotate(POSTS, ["ground"], careful=True))
    assert found(map(json.loads, done.stdout.splitlines())) == expected != found(stfilters.annotate(POSTS, ["ground"]))


@pytest.mark.parametrize("name", ["extract-event --min-confidence 0", "report", "convert --to csv-spans"])
def test_a_command_gives_what_it_would_behind_tag_space(use, command, name):
    use("O")
    tagged = stfilters.annotate(POSTS, ["tag-space"], careful=True)
    done = command(*name.split(), "--careful")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == command(*name.split(), records=tagged).stdout != command(*name.split()).stdout


def test_a_table_of_selected_posts_is_tagged_carefully(use, command, tmp_path):
    def table(*options, records=POSTS):
        assert command("select", "--match", ".", "-o", tmp_path / "t.csv", *options, records=records).returncode == 0
        return (tmp_path / "t.csv").read_bytes()

    use("O")
    assert table("--careful") == table(records=stfilters.annotate(POSTS, careful=True)) != table()


def test_python_extracts_the_incidents_of_carefully_tagged_posts(use):
    use("O")
    tagged = stfilters.annotate(POSTS, careful=True)
    found = stfilters.extract_events(POSTS, min_confidence=0, careful=True)
    assert (
        found == stfilters.extract_events(tagged, min_confidence=0) != stfilters.extract_events(POSTS, min_confidence=0)
    )


def test_projection_tags_its_source_carefully(use, command):
    use("O")
    done = command("project-annotations", "--to", "de", "--careful", records=[p | {"translation": "Ja"} for p in POSTS])
    found = [json.loads(line)["original"]["spans"] for line in done.stdout.splitlines()]
    assert found == spans(POSTS, "tag-time", "tag-space", careful=True) != spans(POSTS, "tag-time", "tag-space")


def test_tagged_posts_keep_their_places_unless_tag_space_itself_is_run(use, command):
    use("O")
    tagged = stfilters.annotate(POSTS)
    kept = command("ground", "--careful", records=tagged)
    assert [*map(json.loads, kept.stdout.splitlines())] == tagged
    assert kept.stderr == (
        "ground: some posts are tagged already, and --careful leaves their places alone; "
        "to replace them, put tag-space --careful in front\n"
    )
    anew = command("annotate", "--careful", records=tagged)
    assert ([*map(json.loads, anew.stdout.splitlines())], anew.stderr) == (stfilters.annotate(POSTS, careful=True), "")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_line_is_answered_before_the_next_comes(use, folders, jobs):
    use("O")
    arguments = [sys.executable, "-m", "stfilters", "tag-space", "--careful", "--format", "jsonl", "--jobs", jobs]
    environment = os.environ | {"STFILTERS_PATH": str(folders["O"])}
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        for post, expected in zip(POSTS, spans(POSTS, careful=True), strict=True):
            process.stdin.write(lines([post]).encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["spans"] == expected


@pytest.mark.parametrize("missing", ["onnxruntime", "tokenizers"])
def test_a_missing_extra_is_named_before_any_file_is_made(command, tmp_path, missing):
    files = ["-o", tmp_path / "out.jsonl", "--state", tmp_path / "state.db"]
    done = command("extract-event", "--careful", *files, first=f"sys.modules['{missing}'] = None")
    assert (done.returncode, done.stdout, [*tmp_path.iterdir()]) == (1, "", [])
    assert done.stderr == (
        "extract-event: --careful needs the careful extra; run pip install '.[careful]' in a clone of stfilters\n"
    )


def test_the_default_needs_nothing_of_it(command):
    done = command("annotate", first="sys.modules['onnxruntime'] = sys.modules['tokenizers'] = None")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, len(POSTS))


def test_onnxruntime_is_told_not_to_report_its_use_before_it_is_imported(command):
    hook = "import os; sys.addaudithook(lambda event, of: event == 'import' and of[0] == 'onnxruntime' and {})"
    done = command("tag-space", "--careful", records=[], first=hook.format("print(os.getenv('ORT_DISABLE_TELEMETRY'))"))
    assert done.stdout == "1\n"
