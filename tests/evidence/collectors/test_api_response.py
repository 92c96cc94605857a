import base64
import gzip
import json
import zlib

import pytest

from fidelity.model import limits
from observations import Collector

KEY = "k7Qw-zebra-9Xr2-lantern"


@pytest.fixture
def api(scene):
    return Collector("api_response", scene)


def test_the_request_is_sent_as_written_with_variables_put_in(api, web):
    web.serve({"id": 7}, 201, path="/books")
    api.scene.environment |= {"BASE_URL": web.url, "TITLE": "Dune"}
    request = {"method": "POST", "headers": {"X-Shelf": "${TITLE}"}, "body": {"t": ["${TITLE}"]}}
    seen = api.passes(url="${BASE_URL}/books", **request)
    (sent,) = web.requests
    assert (sent.command, sent.headers["x-shelf"]) == ("POST", "Dune")
    assert (json.loads(sent.body), sent.headers["content-type"]) == (
        {"t": ["Dune"]},
        "application/json",
    )
    assert seen.summary == f"POST {web.url}/books answered 201, as expected"
    assert (seen.data["status"], seen.data["body"]) == (201, '{"id": 7}')


def test_the_status_must_be_the_expected_one_or_else_any_2xx(api, web):
    url = web.serve("no", 403)
    api.passes(url=url, expect={"status": 403})
    assert api.fails(url=url).summary.endswith("answered 403; expected any 2xx")
    assert api.fails(url=url, expect={"status": 401}).summary.endswith("403; expected 401")


def test_a_header_matches_whole_as_a_member_or_without_parameters(api, web):
    url = web.serve({}, headers={"Cache-Control": "private, no-store"})
    api.passes(
        url=url,
        expect={"headers": {"Content-Type": "application/json", "cache-control": "no-store"}},
    )
    seen = api.fails(url=url, expect={"headers": {"cache-control": "store"}})
    assert seen.summary.endswith('to be "store", found "private, no-store"')
    assert api.fails(url=url, expect={"headers": {"etag": "1"}}).summary.endswith("found none")


@pytest.mark.parametrize(
    ("expected", "found", "fault"),
    [
        ({"a": {"b": 1}}, {"a": {"b": 1.0, "c": 2}, "d": 3}, None),
        ([{"n": 1}, {"n": 3}], [{"n": 1}, {"n": 2}, {"n": 3}], None),
        ({"a": None}, {"a": None}, None),
        ("ok", "ok\n", None),
        ({"a": [{"b": True}]}, {"a": [{"b": 1}]}, "true at $.a[0].b, found 1"),
        ({"a": 0}, {"a": False}, "0 at $.a, found false"),
        ({"a": 1}, {"a": "1"}, '1 at $.a, found "1"'),
        ({"a": None}, {}, "null at $.a, found no such field"),
        ([2, 1], [1, 2], "1 at $[2], found no such item"),
        ({"a": []}, {"a": [1]}, "[] at $.a, found a list of 1 item"),
        ({"a": 1}, '{"a": NaN}', "1 at $.a, found NaN"),
        ({"a": 1}, {"a": 2**70}, f"1 at $.a, found {2**70}"),
        ({"a": 1}, '{"a": "\\ud800"}', '1 at $.a, found "?"'),
        ({"a": 1}, "<html>", 'JSON, found "<html>"'),
        ("ok", "not ok", '"ok", found "not ok"'),
        ({"token": "a"}, {"token": "hunter"}, "[REDACTED] at $.token, found [REDACTED]"),
    ],
)
def test_the_body_must_hold_the_expected_json(api, web, expected, found, fault):
    check = {"url": web.serve(found), "expect": {"body": expected}}
    if fault:
        assert api.fails(**check).summary.endswith(f"; expected {fault}")
    else:
        api.passes(**check)


def test_text_is_looked_for_in_the_responses_own_charset(api, web):
    url = web.serve(
        "<p>Café".encode("latin-1"), headers={"content-type": "text/html; charset=latin-1"}
    )
    api.passes(url=url, expect={"text": "Café"})
    api.fails(url=url, expect={"text": "Tea"})


def test_json_nested_past_the_parser_fails_without_a_crash(api, web):
    api.fails(url=web.serve("[" * 200_000), expect={"body": {"a": 1}})


@pytest.mark.parametrize(
    ("encoding", "pack"), [("identity", bytes), ("gzip", gzip.compress), ("deflate", zlib.compress)]
)
def test_a_body_over_the_limit_is_not_judged_however_small_it_packs(api, web, encoding, pack):
    headers, expect = {"content-encoding": encoding}, {"text": "aaa"}
    api.passes(url=web.serve(pack(b"aaa"), headers=headers), expect=expect)
    url = web.serve(pack(b"a" * (limits.RESPONSE_BYTES + 1)), headers=headers)
    assert "is over 10,000,000 bytes" in api.is_inconclusive(url=url, expect=expect).summary
    assert api.passes(url=url).data["body"] == ""


@pytest.mark.parametrize("encoding", ["gzip", "br"])
def test_a_body_that_cannot_be_unpacked_is_not_judged(api, web, encoding):
    url = web.serve("plain", headers={"content-encoding": encoding})
    api.is_inconclusive(url=url, expect={"text": "plain"})


def test_a_login_in_the_url_is_sent_and_never_shown(api, web):
    web.route(lambda request: request.reply(f"{request.headers['authorization'][6:]} p@ss word"))
    seen = api.passes(url=web.url.replace("//", "//ann:p%40ss%20word@"))
    encoded = base64.b64encode(b"ann:p@ss word").decode()
    assert web.requests[0].headers["authorization"] == f"Basic {encoded}"
    assert {encoded, "p@ss word", "p%40ss%20word"} <= api.scene.secrets
    assert (seen.data["url"], seen.data["body"]) == (web.url, "[REDACTED] [REDACTED]")


@pytest.mark.parametrize(
    "fields",
    [
        {"headers": {"Authorization": f"Bearer {KEY}"}},
        {"headers": {"Cookie": f"theme=1; sid={KEY}"}},
        {"headers": {"X-Api-Key": KEY}},
        {"method": "POST", "body": {"user": {"password": KEY}}},
        {"method": "POST", "body": f"user=ann&password={KEY}"},
    ],
)
def test_an_echoed_credential_leaves_no_piece_where_a_text_is_cut(api, web, fields):
    echo = ("." * 70 + KEY).ljust(limits.KEPT_CHARACTERS - 10, ".") + KEY + "." * 99
    seen = api.fails(url=web.serve(echo), expect={"text": "absent"}, **fields)
    assert KEY in api.scene.secrets and "1" not in api.scene.secrets
    assert KEY[:4] not in repr(seen)


def test_a_token_that_is_only_known_by_its_shape_is_not_cut_in_two(api, web):
    token = f"eyJ{'a' * 20}.{'b' * 90_000}.{'c' * 20}"
    assert api.passes(url=web.serve(f"hello {token}")).data["body"] == "hello …"


@pytest.mark.parametrize(
    ("problem", "fields"),
    [
        ("not an http", {"url": "http://ann:hunter#2@127.0.0.1/"}),
        ("not an http", {"url": "${EMPTY}/hunter"}),
        ("ABSENT is not set", {"headers": {"x-a": "${ABSENT}"}}),
        ("not valid HTTP", {"headers": {"x-key": "hunter\n2"}}),
        ("cannot be sent", {"body": {"a": float("nan")}}),
    ],
)
def test_a_request_that_cannot_be_made_is_not_run(api, web, problem, fields):
    api.scene.environment["EMPTY"] = ""
    error = api.cannot_run(problem, **{"url": web.url} | fields)
    assert "hunter" not in error.problem
    assert not web.requests
