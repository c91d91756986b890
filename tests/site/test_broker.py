from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection

from tagrec_site.broker import Transport


@pytest.fixture
def connect(tmp_path):
    return lambda: Connection("localhost", transport=Transport, transport_options={"folder": tmp_path})


def send(connect, queue, numbers):
    with connect() as connection:
        for number in numbers:
            connection.Producer().publish({"number": number}, routing_key=queue)


def take_all(connect, queue):
    with connect() as connection:
        messages = iter(lambda: connection.default_channel.basic_get(queue, no_ack=True), None)
        return [message.payload["number"] for message in messages]


def test_a_queue_gives_its_own_messages_in_order_and_skips_a_damaged_one(connect, tmp_path):
    send(connect, "first", range(5))
    send(connect, "second", [9])
    (tmp_path / "first" / "0.msg").touch()
    assert take_all(connect, "first") == [0, 1, 2, 3, 4]
    assert take_all(connect, "second") == [9]
    assert not list(tmp_path.glob("*/*"))


def test_competing_workers_get_each_message_once(connect):
    send(connect, "work", range(200))
    with ThreadPoolExecutor(4) as pool:
        shares = pool.map(lambda _: take_all(connect, "work"), range(4))
    assert sorted(number for share in shares for number in share) == list(range(200))
