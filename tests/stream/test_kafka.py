"""`stfilters kafka` on librdkafka's mock cluster, which listens on the loopback address. All posts are invented."""

import ctypes
import os
import random
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import orjson
import pytest
from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition, cimpl

from stfilters.errors import StfiltersError
from stfilters.kafka.settings import ClientSettings
from tests.space.tiny_student import POSTS, write_student

ROOT = Path(__file__).parents[2]
DUMP = ROOT / "examples" / "dump.jsonl"
PARTITIONS = 4
PRODUCE, OFFSET_COMMIT = 0, 8  # Kafka's numbers for these requests.
# So that a rebalance, and the wait for a killed member, take a second and not ten.
HASTY = "session.timeout.ms=1100\nheartbeat.interval.ms=100\nfetch.wait.max.ms=10\n"


class Cluster:
    """One broker, with the topics `tweets` and `annotated`. confluent-kafka has no interface to the mock's faults."""

    def __init__(self):
        self._library = library = ctypes.CDLL(cimpl.__file__)
        for name in ("conf_new", "new", "mock_cluster_new"):
            getattr(library, f"rd_kafka_{name}").restype = ctypes.c_void_p
        library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
        settings, no_message = ctypes.c_void_p(library.rd_kafka_conf_new()), (None, ctypes.c_size_t(0))
        library.rd_kafka_conf_set(settings, b"log_level", b"0", *no_message)
        self._owner = ctypes.c_void_p(library.rd_kafka_new(0, settings, *no_message))
        self._mock = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(self._owner, 1))
        self.address = self.mock("cluster_bootstraps").decode()
        self.mock("group_initial_rebalance_delay_ms", 0)
        for topic in (b"tweets", b"annotated"):
            self.mock("topic_create", topic, PARTITIONS, 1)
        client = {"bootstrap.servers": self.address, "log_level": 0}
        self._producer = Producer(client | {"message.max.bytes": 4_000_000})
        self._reader = Consumer(client | {"group.id": "g", "enable.auto.commit": False, "fetch.wait.max.ms": 10})
        self._reader.assign([TopicPartition("annotated", partition, 0) for partition in range(PARTITIONS)])
        self._results = []

    def close(self):
        self._reader.close()
        del self._producer
        self.mock("cluster_destroy")
        self._library.rd_kafka_destroy(self._owner)

    def mock(self, function, *arguments):
        return getattr(self._library, f"rd_kafka_mock_{function}")(self._mock, *arguments)

    def refuse(self, request, *errors):
        self.mock("push_request_errors_array", request, len(errors), (ctypes.c_int * len(errors))(*errors))

    def send(self, *values, spread=False, **fields):
        for at, value in enumerate(values):
            self._producer.produce("tweets", value, partition=at % PARTITIONS if spread else 0, **fields)
        assert self._producer.flush(30) == 0

    def _count(self, topic):
        parts = (TopicPartition(topic, partition) for partition in range(PARTITIONS))
        return sum(self._reader.get_watermark_offsets(part, 30)[1] for part in parts)

    def committed(self):
        parts = [TopicPartition("tweets", partition) for partition in range(PARTITIONS)]
        return sum(max(part.offset, 0) for part in self._reader.committed(parts, 30))

    def results(self):
        count = self._count("annotated")
        wait_for(lambda: self._results.extend(self._reader.consume(10_000, 0)) or len(self._results) >= count)
        return self._results

    def records(self):
        return [orjson.loads(result.value()) for result in self.results()]

    def ids(self):
        return sorted(int(record["id"]) for record in self.records())


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def posts(start, stop):
    return [orjson.dumps({"id": n, "lang": "en", "text": f"Quake {n} hit Leeds today"}) for n in range(start, stop)]


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    cluster.close()


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "kafka.properties"
    path.write_text(HASTY)
    return path


@pytest.fixture
def command(cluster, config):
    return f"stfilters kafka --brokers {cluster.address} --from tweets --to annotated --group g --config {config}"


def stop(process):
    process.terminate()
    return process.wait(60), process.stderr.read().decode()


def test_the_documented_commands_give_the_records_of_annotate_once(cluster, config, run, start):
    lines = re.findall(r"^stfilters kafka (.*)", (ROOT / "docs" / "cron.md").read_text("utf-8"), re.MULTILINE)
    follow, batch = (shlex.split(line.replace("$BROKERS", cluster.address)) for line in lines)
    expected = run("stfilters annotate", DUMP).output.splitlines()
    cluster.send(*DUMP.read_bytes().splitlines(), spread=True)
    for _ in range(2):
        assert run("stfilters kafka", *batch, cwd=config.parent) == (0, b"", [])
        assert sorted(result.value() for result in cluster.results()) == sorted(expected)
    process = start("stfilters kafka", *follow)
    cluster.send(*posts(0, 1))
    wait_for(lambda: len(cluster.results()) > len(expected))
    assert (stop(process), len(cluster.results())) == ((0, ""), len(expected) + 1)


def test_keys_headers_and_order_are_kept_and_the_options_are_those_of_annotate(cluster, command, run):
    lines = [b'{"id": %d, "body": "Snow in Perth yesterday", "created_at": "2015-05-13 23:30"}' % n for n in range(50)]
    headers = [("trace", b"\xff"), ("trace", None)]
    cluster.send(*lines, key=b"\x00k", headers=headers)
    options = "--text-field body --lang en --country GB --timezone Asia/Tokyo"
    assert run(f"{command} --until-end {options}") == (0, b"", [])
    expected = run(f"stfilters annotate {options}", stdin=b"\n".join(lines)).output.splitlines()
    assert [(r.key(), r.headers(), r.value()) for r in cluster.results()] == [(b"\x00k", headers, e) for e in expected]


def test_it_is_careful_when_asked(cluster, command, run, tmp_path):
    env = os.environ | {"PYTHONPATH": str(ROOT), "STFILTERS_PATH": str(write_student(tmp_path, always="O"))}
    cluster.send(*(lines := [*map(orjson.dumps, POSTS)]), key=b"k")
    assert run(f"{command} --until-end --careful", env=env) == (0, b"", [])
    dump = b"\n".join(lines)
    careful, default = (run(f"stfilters annotate {how}", stdin=dump, env=env).output for how in ("--careful", ""))
    assert [result.value() for result in cluster.results()] == careful.splitlines() != default.splitlines()


def test_a_bad_message_gives_an_error_record_and_the_partition_goes_on(cluster, command, run, tmp_path):
    cluster.send(b"{broken", b"\xff\x00\n\xfe", b"", None, b"[1]", b'{\n  "text": "Quake!"\n}\n', key=b"k")
    done = run(f"{command} --until-end --stats", tmp_path / "stats.json")
    *bad, good = cluster.records()
    assert [record["kafka"] for record in bad] == [{"topic": "tweets", "partition": 0, "offset": n} for n in range(5)]
    assert [record["input"] for record in bad] == ["{broken", "\\xff\x00\n\\xfe", "", "", "[1]"]
    assert (good["tokens"], cluster.committed(), done.status) == (["Quake", "!"], 6, 3)
    assert done.messages[3] == "kafka: tweets: partition 0, offset 3: the message is null"
    stats = orjson.loads((tmp_path / "stats.json").read_bytes())
    assert (stats["read"], stats["written"], stats["bad"], stats["complete"]) == (6, 6, 5, True)


def test_a_page_gives_a_message_for_each_post_and_a_notice_none(cluster, command, run):
    page = {"data": [{"id": str(n), "text": "Quake!", "author_id": "9"} for n in (1, 2)], "meta": {"result_count": 2}}
    cluster.send(*posts(0, 1), orjson.dumps(page), b'{"limit": {"track": 5}}', b"{broken", *posts(3, 4), key=b"k")
    assert run(f"{command} --until-end --on-error skip --max-errors 1").status == 0
    assert [record["id"] for record in cluster.records()] == ["0", "1", "2", "3"]
    assert ({result.key() for result in cluster.results()}, cluster.committed()) == ({b"k"}, 5)


def test_bare_text_in_another_encoding(cluster, command, run):
    cluster.send("Erdbeben\nin Köln".encode("cp1252"))
    assert run(f"{command} --until-end --format text --encoding cp1252 --lang de").status == 0
    assert [(r["text"], r["location"]["country"]) for r in cluster.records()] == [("Erdbeben\nin Köln", "DE")]


def test_a_result_that_is_too_large_gives_an_error_record_that_names_its_message(cluster, command, run):
    cluster.send(orjson.dumps({"id": 0, "text": "Quake", "photo": "x" * 1_100_000}), *posts(1, 2), key=b"k")
    cluster.send(*posts(2, 3), headers={"photo": b"x" * 1_100_000})
    done = run(f"{command} --until-end")
    found = {record["id"]: record.get("kafka", {}).get("offset") for record in cluster.records()}
    assert (found, done.status, cluster.committed()) == ({"0": 0, "1": None, "2": 2}, 3, 3)
    assert "too many for the topic" in done.messages[0]


def test_results_that_the_broker_refuses_together_are_sent_alone(cluster, command, run):
    cluster.send(*posts(0, 5), key=b"k")
    cluster.refuse(PRODUCE, KafkaError.MSG_SIZE_TOO_LARGE)
    assert run(f"{command} --until-end") == (0, b"", [])
    assert cluster.ids() == list(range(5))


def test_nothing_is_committed_when_the_results_are_refused(cluster, command, run):
    cluster.send(*posts(0, 5), key=b"k")
    cluster.refuse(PRODUCE, KafkaError.TOPIC_AUTHORIZATION_FAILED)
    done = run(f"{command} --until-end")
    assert (done.status, len(done.messages), cluster.committed()) == (1, 1, 0)
    assert "cannot write to annotated (Broker: Topic authorization failed)" in done.messages[0]
    assert run(f"{command} --until-end").status == 0
    assert set(cluster.ids()) == set(range(5))


@pytest.mark.parametrize(
    ("error", "status", "committed"),
    [(KafkaError.REBALANCE_IN_PROGRESS, 0, 5), (KafkaError.GROUP_AUTHORIZATION_FAILED, 1, 0)],
)
def test_a_commit_that_fails_is_tried_again_or_reported(cluster, command, run, error, status, committed):
    cluster.send(*posts(0, 5))
    cluster.refuse(OFFSET_COMMIT, error)
    done = run(f"{command} --until-end")
    assert (done.status, len(done.messages), cluster.committed()) == (status, status, committed)


@pytest.mark.parametrize(("topic", "option"), [("tweets", "--from"), ("annotated", "--to")])
def test_a_missing_topic_is_named(cluster, command, run, topic, option):
    cluster.send(*posts(0, 1))
    cluster.mock("topic_set_error", topic.encode(), KafkaError.UNKNOWN_TOPIC_OR_PART)
    cause = "Broker: Unknown topic or partition"
    message = f"kafka: cannot use the topic {topic} ({cause}); create it, or fix {option}"
    assert run(f"{command} --timeout 1") == (1, b"", [message])


def test_unreachable_brokers_are_named(run):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = run(f"stfilters kafka --brokers {address} --from a --to b --group g --timeout 1")
    assert (done.status, len(done.messages)) == (1, 1)
    assert re.match(f"kafka: no answer from {address} .*refused", done.messages[0])


def test_until_end_outlasts_a_slow_rebalance_but_not_the_brokers(cluster, command, config, run, start):
    config.write_text("")
    cluster.mock("group_initial_rebalance_delay_ms", 5000)
    cluster.send(*posts(0, 1))
    assert (run(f"{command} --until-end --timeout 1"), cluster.ids()) == ((0, b"", []), [0])
    process = start(f"{command} --until-end --timeout 1 --group other")
    time.sleep(2)
    cluster.mock("broker_set_down", 1)
    assert (process.wait(60), b"no answer from" in process.stderr.read()) == (1, True)


def test_an_outage_is_waited_out(cluster, command, start):
    process = start(command)
    cluster.send(*posts(0, 1))
    wait_for(lambda: cluster.committed() == 1)
    cluster.mock("broker_set_down", 1)
    assert process.stderr.readline().startswith(f"kafka: lost {cluster.address}".encode())
    cluster.mock("broker_set_up", 1)
    cluster.send(*posts(1, 2))
    wait_for(lambda: cluster.committed() == 2)
    assert (stop(process)[0], set(cluster.ids())) == (0, {0, 1})


@pytest.mark.parametrize(
    ("change", "complaint"),
    [("--to tweets", "the same topic"), ("--from ^tw.*", "not one topic's name"), ("--brokers ,", "empty")],
)
def test_wrong_usage(command, run, change, complaint):
    done = run(f"{command} {change}")
    assert (done.status, complaint in done.messages[-1]) == (2, True)


def test_there_is_no_default_broker(run):
    done = run("stfilters kafka --from a --to b --group g")
    assert (done.status, done.messages[-1]) == (2, "Error: Missing option '--brokers'.")


def test_without_the_extra_help_works_and_the_command_names_it(command):
    code = "import sys; sys.modules['confluent_kafka'] = None; from stfilters.cli.main import main; main()"
    helped, refused = (
        subprocess.run([sys.executable, "-c", code, *words], cwd=ROOT, capture_output=True, text=True)
        for words in (["--help"], command.split()[1:])
    )
    assert (helped.returncode, "kafka" in helped.stdout) == (0, True)
    assert (refused.returncode, refused.stderr.count("\n"), "'.[kafka]'" in refused.stderr) == (1, 1, True)


def test_a_file_adds_settings_for_security(config):
    config.write_text("\ufeff# Ours\r\n\r\nacks=all\r\nsasl.password = a=b#c\r\nbootstrap.servers=broker.invalid\r\n")
    settings = ClientSettings("broker.invalid", "g", config)
    assert settings.consumer["sasl.password"] == settings.producer["sasl.password"] == "a=b#c"
    assert settings.without_secrets("no user with a=b#c.") == "no user with ***."


@pytest.mark.parametrize(
    "line",
    [
        "acks=0",
        "topic.request.required.acks=1",
        "enable.auto.commit=true",
        "auto.commit.enable=true",
        "auto.offset.reset=latest",
        "enable.idempotence=false",
        "delivery.report.only.error=true",
        "group.id=other",
    ],
)
def test_a_file_cannot_undo_the_guarantee(config, line):
    config.write_text(f"client.id=ours\n{line}\n")
    with pytest.raises(StfiltersError, match=f"line 2: {line.partition('=')[0]} cannot be changed"):
        ClientSettings("broker.invalid", "g", config)


@pytest.mark.parametrize(
    "line",
    ["sasl.password hunter2", "hunter2==", "sasl.pasword=hunter2", "security.protocol=sasl_ssl, sasl.password=hunter2"],
)
def test_a_mistake_in_the_file_is_placed_and_shows_no_secret(command, config, run, line):
    config.write_text(f"client.id=ours\n{line}\n")
    done = run(command)
    [message] = done.messages
    assert (done.status, message.startswith(f"kafka: {config}: line 2: "), "hunter2" in message) == (1, True, False)


def test_sigterm_finishes_the_batch_so_that_nothing_comes_twice(cluster, command, run, start):
    cluster.send(b"{broken")
    process = start(f"{command} --quiet --on-error skip")
    wait_for(lambda: cluster.committed() == 1)
    cluster.send(*posts(0, 6000), spread=True)
    wait_for(cluster.results)
    assert stop(process) == (0, "")
    assert cluster.committed() == len(cluster.results()) + 1
    assert run(f"{command} --until-end").status == 0
    assert cluster.ids() == list(range(6000))


def test_members_come_and_go_and_nothing_is_lost(cluster, command, start, tmp_path):
    sent = 0

    def feed(seconds):
        nonlocal sent
        for _ in range(seconds * 10):
            cluster.send(*posts(sent, sent := sent + 20), spread=True)
            time.sleep(0.1)
        wait_for(lambda: cluster.committed() == sent)

    first = start(command)
    feed(1)
    second = start(f"{command} --stats", tmp_path / "stats.json")
    feed(3)
    assert stop(first) == (0, "")
    feed(1)
    assert stop(second) == (0, "")
    assert set(cluster.ids()) == set(range(sent))
    assert 200 <= orjson.loads((tmp_path / "stats.json").read_bytes())["read"] < sent


def test_no_message_of_10000_is_lost_over_21_kills(cluster, command, run, start):
    """Each process first catches up. Then it gets a burst of messages, and is killed while it works on them."""
    chance, sent, interrupted = random.Random(1), 0, 0
    for _ in range(21):
        process = start(command)
        cluster.send(*posts(sent, sent := sent + PARTITIONS), spread=True)
        wait_for(lambda sent=sent: cluster.committed() == sent)
        # Slow answers, and posts that take a while, stretch each step between fetching and committing.
        cluster.mock("broker_set_rtt", 1, 20)
        burst = [post.replace(b"today", b"today. Fire in Bath at noon " * 12) for post in posts(sent, sent + 472)]
        cluster.send(*burst, spread=True)
        sent += len(burst)
        time.sleep(chance.uniform(0.02, 0.2))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        cluster.mock("broker_set_rtt", 1, 0)
        interrupted += cluster.committed() < sent
        cluster.results()  # The mock keeps only the last 5 MB of a partition.
    cluster.send(*posts(sent, 10_000))
    assert run(f"{command} --until-end") == (0, b"", [])
    assert set(cluster.ids()) == set(range(10_000))
    assert interrupted >= 10
