"""Spark, with two executors in processes of their own. Needs the `spark` extra and Java."""

import gzip
import os
import shutil
import sys
from datetime import datetime, timezone
from pathlib import Path

import orjson
import pytest

from stfilters import pipeline
from tests.space.tiny_student import POSTS, write_student

pyspark = pytest.importorskip("pyspark")
on_spark = pytest.importorskip("stfilters.spark")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")


ROOT = Path(__file__).parents[2]
DUMP = ROOT / "examples" / "dump.jsonl"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    # The executors keep their work folders under SPARK_HOME, which must not be the installed package.
    home = tmp_path_factory.mktemp("spark")
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    environment = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (environment | {"SPARK_SCALA_VERSION": "2.13", "PYTHONPATH": str(ROOT)}).items():
            patch.setenv(name, value)
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "3",
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.session.timeZone": "Asia/Tokyo",
        }
        session = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture
def folder(tmp_path):
    lines = DUMP.read_bytes().splitlines(keepends=True)
    (tmp_path / "a.jsonl").write_bytes(b"".join(lines[::2]) + b"{broken\n")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(b"".join(lines[1::2])))
    (tmp_path / "c.csv").write_text("Text;Lang\nFloods in Leeds\u2028today 😱;en\n", encoding="utf-8")
    (tmp_path / "_SUCCESS").write_text("not a dump")
    return tmp_path


def _lines(frame):
    return [row.record.encode() for row in frame.collect()]


def test_a_folder_of_dumps_gives_the_posts_and_templates_of_one_process(spark, folder, run):
    alone = run("stfilters annotate", *sorted(folder.glob("[abc].*"))).output
    annotated = on_spark.annotate_dumps(spark, folder).cache()
    assert _lines(annotated) == alone.splitlines()
    templates = [line for line in run("extract-event", stdin=alone).output.splitlines() if b'"slots"' in line]
    assert len(templates) >= 2
    assert sorted(_lines(on_spark.extract_events(annotated))) == sorted(templates)


def test_posts_with_and_without_an_event_id_give_the_incidents_of_one_process(spark, run):
    posts = list(map(orjson.loads, DUMP.read_bytes().splitlines()))
    lines = [orjson.dumps(post | {"event_id": None} if post["event_id"] == "pernik" else post) for post in posts]
    lines.append(b'{"text": "Floods in Leeds kill 3", "lang": "en", "created_at": "2021-06-14T10:00:00Z"}')
    annotated = on_spark.annotate(spark.createDataFrame(zip(lines), "value binary").repartition(3)).cache()
    found = on_spark.extract_events(annotated).collect()
    assert [row.record.encode() for row in found] == run("extract-event", stdin=b"\n".join(lines)).output.splitlines()
    assert [row.kind for row in found] == ["earthquake", "flood", "earthquake"]
    [flood] = on_spark.extract_events(annotated, schema="flood").collect()
    assert (flood.post_count, flood.summary.text, flood.slots["dead"]) == (1, "Floods in Leeds kill 3", "3")
    assert flood.confidence >= 0.5
    assert flood.first_post_at.astimezone(timezone.utc) == datetime(2021, 6, 14, 10, tzinfo=timezone.utc)


def test_json_lines_give_the_output_of_one_process(spark, run):
    annotated = on_spark.annotate(spark.read.text(str(DUMP)).repartition(4))
    assert sorted(_lines(annotated)) == sorted(run("stfilters annotate", DUMP).output.splitlines())


def test_a_data_frame_keeps_its_columns_and_gets_typed_ones(spark):
    posted = datetime(2015, 5, 13, 23, 30, tzinfo=timezone.utc)
    posts = spark.createDataFrame(
        [(7, "Quake hit Sheffield yesterday", posted, 3)], "id long, body string, created_at timestamp, likes int"
    )
    steps = [("tag-time", {"timezone": "Europe/London"}), "ground"]
    [row] = on_spark.annotate(posts, steps, text_field="body", lang="en").collect()
    assert (row.id, row.location.country, row.spans[-1].value) == ("7", "GB", "2015-05-13")
    assert orjson.loads(row.record)["likes"] == 3


@pytest.mark.parametrize("kind", ["string", "binary"])
def test_a_value_is_read_as_text_or_bytes_and_a_null_gives_an_error_record(spark, kind):
    post = '{"text": "Floods in Köln", "lang": "en"}'
    posts = spark.createDataFrame([(post if kind == "string" else post.encode(),), (None,)], f"value {kind}")
    good, null = on_spark.annotate(posts).collect()
    assert (good.location.country, good.error) == ("DE", None)
    assert (null.error.startswith("not a JSON object"), orjson.loads(null.record)["input"]) == (True, "null")


def test_an_empty_message_gives_an_error_record(spark):
    [row] = on_spark.annotate(spark.createDataFrame([(b"",)], "value binary"), ["tokenize"]).collect()
    assert row.error == "not a post: an empty message"


def test_the_frame_of_sparks_kafka_source_gives_the_output_of_one_process(spark, run):
    columns = "key binary, value binary, topic string, partition int, offset long, timestamp timestamp"
    values = [*DUMP.read_bytes().splitlines(), b"\xff\x00"]
    rows = [(b"k", value, "tweets", 0, at, datetime(2020, 1, 1), 0) for at, value in enumerate(values)]
    *good, bad = _lines(on_spark.annotate(spark.createDataFrame(rows, f"{columns}, timestampType int")))
    assert good == run("stfilters annotate", DUMP).output.splitlines()
    assert orjson.loads(bad)["error"].startswith("not UTF-8")


def test_the_common_timezone_reaches_the_tagger(spark, run):
    post = '{"text": "Snow yesterday", "lang": "en", "created_at": "2015-05-13 23:30"}'
    annotated = on_spark.annotate(spark.createDataFrame([(post,)], "value string"), timezone="America/Lima")
    assert _lines(annotated) == run("stfilters annotate --timezone America/Lima", stdin=post).output.splitlines()


def test_a_value_beside_the_users_own_columns_is_one_more_field(spark):
    [row] = on_spark.annotate(spark.createDataFrame([("Quake!", "high")], "text string, value string")).collect()
    assert (row.text, orjson.loads(row.record)["value"]) == ("Quake!", "high")


def test_a_worker_builds_each_stage_once(spark, folder):
    on_spark.annotate_dumps(spark, folder).count()
    on_spark.annotate_dumps(spark, folder).count()
    tasks = spark.sparkContext.parallelize(range(4), 4)
    uses = tasks.map(lambda _: (os.getpid(), *pipeline.default_stage.cache_info())).collect()
    assert all(built == kept for _, _, built, _, kept in uses)
    assert any(reused >= len(pipeline.ANNOTATE) for _, reused, *_ in uses)


def test_the_workers_read_the_driver_s_own_folders(spark, tmp_path, monkeypatch):
    (tmp_path / "lang/en").mkdir(parents=True)
    (tmp_path / "lang/en/time.tsv").write_text("day:1\t2morz\n")
    monkeypatch.setattr(on_spark.packs, "user_folders", lambda: (tmp_path,))
    monkeypatch.setattr(spark.sparkContext, "environment", dict(spark.sparkContext.environment))
    posts = spark.createDataFrame([("Road closed 2morz", "2021-03-09T10:00:00Z")], "text string, created_at string")
    assert on_spark.annotate(posts, lang="en").first().spans[-1].value == "2021-03-10"


def test_the_driver_warns_of_a_language_without_a_pack(spark):
    with pytest.warns(UserWarning, match="the language fr has no pack"):
        on_spark.annotate(spark.read.text(str(DUMP)), lang="fr")


def test_the_workers_are_careful_when_asked(spark, tmp_path, monkeypatch, run):
    env = os.environ | {"PYTHONPATH": str(ROOT), "STFILTERS_PATH": str(write_student(tmp_path, always="O"))}
    monkeypatch.setattr(on_spark.packs, "user_folders", lambda: (tmp_path,))
    monkeypatch.setattr(spark.sparkContext, "environment", dict(spark.sparkContext.environment))
    (dump := tmp_path / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, POSTS)))
    found = _lines(on_spark.annotate(spark.read.text(str(dump)), careful=True))
    careful, default = (run(f"stfilters annotate {how}", dump, env=env).output for how in ("--careful", ""))
    assert found == careful.splitlines() != default.splitlines()
