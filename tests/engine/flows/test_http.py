import gzip
import itertools
import json
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.model.flows.requests import build_request, fill_url
from scheduler_tui.model.limits import MIB
from tests.support.flows import run_steps
from tests.support.web import web_server

AWKWARD = "'; touch made #\" ../x?y=1&z=2 {other} $(touch made)\r\nX-Extra: 1 é"


def call(bench, web, options="", more="", **typed):
    step = f'http = {{ url = "{web.url}/x"{options} }}\nsave_as = "reply"\n{more}'
    return run_steps(bench, step, **typed)


def test_data_changes_no_url_header_or_json(bench, web):
    run = run_steps(
        bench,
        'http = { url = "{base}/a/{v}?q={v}", headers = { X-V = "{v}" }, '
        'json = { whole = "{v}", within = ["<{v}>"], n = "{n}" } }',
        data={"base": web.url, "v": AWKWARD, "other": "expanded", "n": 3},
    )
    assert run.state == "succeeded"
    (seen,) = web.seen
    url = urlsplit(seen.path)
    assert [unquote(part) for part in url.path.split("/")] == ["", "a", AWKWARD]
    assert parse_qs(url.query) == {"q": [AWKWARD]}
    assert "x-extra" not in seen.headers
    assert seen.headers["x-v"].encode("latin-1").decode() == AWKWARD.replace("\r\n", "%0D%0A")
    assert seen.json == {"whole": AWKWARD, "within": [f"<{AWKWARD}>"], "n": 3}


def test_data_changes_no_command(bench):
    run = run_steps(
        bench,
        'run = ["printf", "%s", "{v}"]\nsave_as = "listed"',
        'run = \'printf %s "$DATA_v"\'\nsave_as = "shell"',
        'run = ["printf", "%s", "{listed.output}"]\nsave_as = "again"',
        data={"v": AWKWARD, "other": "expanded"},
    )
    assert [run.variables[name]["output"] for name in ("listed", "shell", "again")] == [AWKWARD] * 3
    assert not (bench.folder / "made").exists()


@pytest.mark.parametrize(
    ("kind", "body", "read"),
    [
        ("application/json", '{{"v": "{v}"}}', lambda text: json.loads(text)["v"]),
        ("application/x-www-form-urlencoded", "v={v}", lambda text: parse_qs(text)["v"][0]),
        (None, {"v": "{v}"}, lambda text: parse_qs(text)["v"][0]),
        (None, "{v}", str),
    ],
)
def test_a_body_is_encoded_for_its_type(kind, body, read):
    headers = {"Content-Type": kind} if kind else {}
    action = {"method": "POST", "url": "http://h/", "headers": headers, "body": body}
    assert read(build_request(action, {"v": AWKWARD}).content.decode()) == AWKWARD


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("http://h/items/{v}", ".."),
        ("http://h/items/{v}/x", ""),
        ("http://h/items/{v}{v}", "."),
        ("http://{v}/x", "h/other?"),
        ("http://h:{v}/x", "1@other"),
        ("{v}/x", "http://h/?"),
        ("{v}/x", "file:///etc"),
    ],
)
def test_a_value_that_would_lead_elsewhere_is_refused(template, value):
    with pytest.raises(BadInput, match=r"url: \{v\}"):
        fill_url(template, {"v": value})


@pytest.mark.parametrize(
    ("content", "headers", "saved"),
    [
        (b'{"a": [1]}', {}, {"a": [1]}),
        (gzip.compress(b'\xef\xbb\xbf{"a": 1}'), {"content-encoding": "gzip"}, {"a": 1}),
        (b"caf\xe9", {"content-type": "text/plain; charset=latin-1"}, "café"),
        (b"", {"content-encoding": "gzip"}, ""),
    ],
    ids=["json", "gzip", "text", "empty"],
)
def test_the_reply_is_saved(bench, web, content, headers, saved):
    web.replies["/x"] = (201, content, headers)
    assert call(bench, web).variables["reply"] == {"status": 201, "body": saved}


def test_an_error_status_fails_the_step_and_is_retried(bench, web):
    web.replies["/x"] = (503, b"come back later")
    assert call(bench, web, more='retries = 1\nname = "ask"').state == "retrying"
    bench.settle(seconds=10)
    (run,) = bench.runs()
    assert (run.state, run.error) == ("failed", "step ask: HTTP 503 Service Unavailable")
    assert len(web.seen) == 2
    assert "come back later" in bench.output(run)


def test_a_refused_connection_fails_the_step(bench):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        run = run_steps(bench, f'http = {{ url = "{url}" }}')
    assert "cannot connect" in run.error


@pytest.mark.parametrize(
    "reply",
    [
        lambda seen: (200, itertools.repeat(b"x" * 65536)),
        lambda seen: (200, gzip.compress(bytes(50 * MIB)), {"content-encoding": "gzip"}),
    ],
    ids=["endless", "packed"],
)
def test_a_reply_past_the_limit_fails_cleanly(bench, web, reply):
    web.replies["/x"] = reply
    run = call(bench, web)
    assert run.state == "failed"
    assert "the reply is over 1 MiB" in run.error
    assert "Traceback" not in bench.output(run)


def test_a_reply_that_drips_for_ever_times_out(bench, web):
    web.replies["/x"] = (200, (time.sleep(0.05) or b"." for _ in itertools.count()))
    run = call(bench, web, more='timeout = "2s"')
    assert (run.state, run.error) == ("timed_out", "step 1 (http): it ran past its timeout of 2s")


def test_redirects_are_followed_only_on_the_same_server(bench, web):
    with web_server() as other:
        web.replies["/x"] = (307, b"", {"location": "/y"})
        web.replies["/y"] = (302, b"", {"location": f"{other.url}/z"})
        run = call(bench, web, ', headers = { X-Key = "k" }')
        assert [each.path for each in web.seen] == ["/x", "/y"]
        assert other.seen == []
    assert "leads to another server" in run.error


@pytest.mark.parametrize("status", [200, 401])
def test_a_secret_is_never_stored_even_if_it_is_sent_back(bench, web, home, status):
    secret = "s3cr3t/+value"
    (bench.folder / "secrets").write_text(f"TOKEN={secret}\n")
    web.replies["/x"] = lambda seen: (status, {"path": seen.path, "key": seen.headers["x-key"]})
    step = f'http = {{ url = "{web.url}/x?t={{env.TOKEN}}", headers.X-Key = "{{env.TOKEN}}" }}'
    run = run_steps(bench, step + '\nsave_as = "reply"', env_file="secrets")

    assert web.seen[0].headers["x-key"] == secret
    assert run.state == ("succeeded" if status == 200 else "failed")
    assert "s3cr3t" not in repr(run) + bench.output(run) + repr(bench.events())
    files = [path for path in Path(home).rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cr3t" in path.read_bytes()]


def test_a_secret_that_is_not_set_is_named(bench, web):
    run = call(bench, web, ', headers.X-Key = "{env.TOKEN}"')
    assert "{env.TOKEN} has no value" in run.error
    assert web.seen == []


def test_a_step_loads_nothing_for_drawing():
    probe = "import sys, scheduler_tui.engine.flows.http_call; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", probe], text=True).split()
    assert {"httpx", "click", "rich", "pygments"}.intersection(loaded) == {"httpx"}
