import gzip
from urllib.request import Request

import pytest

from survey.services.operations import fetching
from tests import wikimedia as stand_in


def get(server, path="/"):
    return fetching.get(Request(server.url + path), 10, 1000)


@pytest.mark.parametrize("packed", [False, True])
def test_a_reply_is_limited_in_size_packed_or_not(wikimedia, packed):
    pack, headers = (gzip.compress, {"Content_Encoding": "gzip"}) if packed else (bytes, {})
    wikimedia.faults[""] = stand_in.answer(200, pack(b" " * 1000), **headers)
    assert get(wikimedia).body == b" " * 1000
    wikimedia.faults[""] = stand_in.answer(200, pack(b" " * 1001), **headers)
    with pytest.raises(fetching.NoAnswer, match="too large"):
        get(wikimedia)


def test_a_redirect_is_followed_on_the_same_server_only(wikimedia):
    with stand_in.running() as other:
        wikimedia.faults = {
            "near": stand_in.answer(302, Location="/here"),
            "here": stand_in.answer(200, b"yes"),
            "far": stand_in.answer(302, Location=other.url),
        }
        assert get(wikimedia, "/near").body == b"yes"
        assert get(wikimedia, "/far").status == 302 and other.asked == []


@pytest.mark.parametrize(("header", "pause"), [("7", 7), ("soon", 1), ("", 1), ("-3", 1)])
def test_retry_after_that_cannot_be_read_gives_the_usual_pause(header, pause):
    assert fetching.Reply(429, b"", header).pause(1) == pause
