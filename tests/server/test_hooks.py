import asyncio
import json
from dataclasses import replace

import pytest

from scheduler_tui.model import limits
from scheduler_tui.server.callers import Allowance
from scheduler_tui.workspace.schedules.hooks import add_hook
from tests.support.bench import GATED

only_sqlite = pytest.mark.databases("sqlite")


def bearer(token, key=None):
    return {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})


@pytest.fixture
def token(bench, cli):
    bench.add(every="1d", overlap="queue", set=["region=eu"], command="echo $DATA_region $DATA_tag")
    return cli("hook add job").out.strip()


async def connect(http, text=""):
    reader, writer = await asyncio.open_connection(http.base_url.host, http.base_url.port)
    writer.write(text.encode())
    return reader, writer


async def status_of(http, text):
    reader, writer = await connect(http, text)
    try:
        return int((await reader.readline()).split()[1])
    finally:
        writer.close()


def head(token, *lines):
    own = ["POST /hooks/job HTTP/1.1", "Host: here", f"Authorization: Bearer {token}"]
    return "\r\n".join([*own, *lines, "", ""])


@pytest.mark.smoke
async def test_a_hook_starts_its_schedule_with_the_body_as_data(bench, token, http):
    body = '\ufeff{"tag": "v1; $(false)", "command": "false"}\r\n'.encode()
    answer = await http.post("/hooks/job", headers=bearer(token), content=body)
    bench.settle()
    (run,) = bench.runs()
    assert (answer.status_code, answer.json()["id"]) == (202, run.id)
    assert run.cause == "hook"
    assert (run.state, bench.output(run)) == ("succeeded", "eu v1; $(false)\n")


async def test_one_key_is_one_run_for_all_callers(bench, cli, token, start_server):
    servers = [await start_server(), await start_server()] * 4
    calls = [each.post("/hooks/job", headers=bearer(token, "build 7")) for each in servers]
    answers = await asyncio.gather(*calls)
    (run,) = bench.runs()
    assert sorted(each.status_code for each in answers) == [200] * 7 + [202]
    assert {(each.json()["id"], each.json()["key"]) for each in answers} == {(run.id, "build 7")}
    assert cli.json("run job --key 'build 7'")["id"] == run.id
    cli("off job")
    again = await servers[0].post("/hooks/job", headers=bearer(token, "build 7"))
    assert again.json()["id"] == run.id


async def test_only_the_schedules_own_token_works_and_only_until_removed(bench, cli, token, http):
    bench.add("eu/other job", every="1d")
    other, second = cli.json("hook add 'eu/other job'"), cli.json("hook add job")
    for path, headers in [
        ("/hooks/job", {}),
        ("/hooks/job", bearer(token[:-1])),
        ("/hooks/job", {"Authorization": b"Bearer \xff"}),
        ("/hooks/job", bearer(other["token"])),
        ("/hooks/nothing", bearer(token)),
    ]:
        assert (await http.post(path, headers=headers)).status_code == 401
    assert bench.runs(None) == []
    cli(f"hook remove job --id {second['id']}")
    assert (await http.post("/hooks/job", headers=bearer(second["token"]))).status_code == 401
    assert (await http.post("/hooks/job", headers=bearer(token))).status_code == 202
    assert (await http.post(other["path"], headers=bearer(other["token"]))).status_code == 202


@only_sqlite
@pytest.mark.parametrize(
    ("lines", "status", "words"),
    [
        (["off job"], 409, "job is off"),
        (["pause job --for 1h"], 409, "paused until"),
        (["env off default"], 409, "environment default is off"),
        (["delete job", "add job --every 1h -- true"], 410, "job is deleted"),
        (["env add prod", "edit job --env prod"], 403, "it was added in default"),
    ],
)
async def test_a_caller_overrules_nobody(bench, cli, token, http, lines, status, words):
    for line in lines:
        cli(line)
    answer = await http.post("/hooks/job", headers=bearer(token))
    assert (answer.status_code, bench.runs(None)) == (status, [])
    assert words in answer.json()["error"]


@only_sqlite
async def test_a_skipped_run_is_no_success(bench, token, http):
    bench.edit(overlap="skip", command=GATED)
    answers = [await http.post("/hooks/job", headers=bearer(token)) for _ in range(2)]
    assert [each.status_code for each in answers] == [202, 409]
    assert answers[1].json()["error"] == "run 1 was still going"


async def test_a_hook_works_only_while_its_owner_may(ws, cli, http, database, request):
    if database == "postgres":
        request.getfixturevalue("postgres").as_role(ws.store.location, "daemon")
    cli("team init")
    cli("user add daemon")
    cli("env add prod --protected")
    cli("add job --every 1d --env prod --overlap queue --change-ref C-1 -- true")
    assert "protected" in cli("hook add job", code=2).err
    _, token = add_hook(replace(ws, actor="daemon").noting("C-2", None), "job")
    assert (await http.post("/hooks/job", headers=bearer(token))).json()["by"] == "daemon"
    assert cli.json("history")[0]["change_ref"] == "C-2"
    cli("user edit daemon --role viewer")
    assert (await http.post("/hooks/job", headers=bearer(token))).status_code == 403
    assert "refused: daemon is not a member in prod" in cli("show job").out


@only_sqlite
async def test_a_body_is_only_data(bench, token, http):
    own = [{"schedule": {}}, {"state": 1}, {"schedule_name": "x"}, {"event": {"rule": 1}}]
    for body in [*map(json.dumps, own), "[]", "{", '{"a": NaN}', "[" * 9999, b"\xff"]:
        answer = await http.post("/hooks/job", headers=bearer(token), content=body)
        assert (answer.status_code, answer.json()["error"][:5]) == (400, "body:")
    assert bench.runs() == []


@only_sqlite
async def test_a_flow_takes_its_inputs_from_the_body_but_not_its_environment(
    bench, cli, http, tmp_path
):
    path = tmp_path / "f.toml"
    path.write_text('name = "f"\n[inputs.n]\ntype = "number"\n[[steps]]\nrun = "echo $DATA_n"\n')
    cli("env add prod --var api=inside")
    cli("flow deploy --env prod", path)
    cli("add job --every 1d --flow f --env prod")
    headers = bearer(cli("hook add job").out.strip())
    for body, status in [({"api": "outside"}, 400), ({"n": "many"}, 400), ({"n": 3}, 202)]:
        assert (await http.post("/hooks/job", headers=headers, json=body)).status_code == status
    bench.settle()
    assert [bench.output(run) for run in bench.runs()] == ["3\n"]


@only_sqlite
async def test_a_large_body_is_refused_unread(bench, token, http):
    waits, large = "Expect: 100-continue", limits.DATA_BYTES + 1
    assert await status_of(http, head(token, f"Content-Length: {large}", waits)) == 413
    assert await status_of(http, head("wrong", "Content-Length: 2", waits)) == 401
    assert await status_of(http, head(token, "Content-Length: 2", waits)) == 100
    endless = head(token, "Transfer-Encoding: chunked") + f"{large:x}\r\n" + " " * large
    assert await status_of(http, endless) == 413
    assert bench.runs() == []


@only_sqlite
async def test_slow_senders_are_cut_off(token, start_server, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.3)
    http = await start_server()
    assert await status_of(http, head(token, "Content-Length: 9") + "{") == 408
    for text in ("", "POST /hooks/job HTTP/1.1\r\nHost"):
        reader, writer = await connect(http, text)
        assert await reader.read() == b""
        writer.close()


@only_sqlite
async def test_idle_connections_give_way(token, start_server, monkeypatch):
    monkeypatch.setattr(limits, "CONNECTIONS", 4)
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 1000)
    http = await start_server()
    reader, writer = await connect(http, head(token, "Content-Length: 2", "Expect: 100-continue"))
    await reader.readuntil(b"\r\n\r\n")
    idle = [await connect(http) for _ in range(12)]
    assert await idle[0][0].read() == b""
    assert (await http.post("/hooks/job", headers=bearer(token))).status_code == 202
    writer.write(b"{}")
    assert b" 202 " in await reader.readline()
    for _, each in [*idle, (reader, writer)]:
        each.close()


@only_sqlite
async def test_a_flood_spends_only_its_own_allowance(bench, cli, token, http, monkeypatch):
    monkeypatch.setattr(limits, "HOOK_BURST", 3)
    monkeypatch.setattr(limits, "HOOK_CALLS_A_SECOND", 0)
    other = cli("hook add job").out.strip()
    calls = [http.post("/hooks/job", headers=bearer(each)) for each in [token, "wrong"] * 8]
    statuses = sorted(each.status_code for each in await asyncio.gather(*calls))
    assert statuses == [202] * 3 + [401] * 8 + [429] * 5
    assert (await http.post("/hooks/job", headers=bearer(other))).status_code == 202
    assert len(bench.runs()) == 4


def test_an_allowance_comes_back_with_time():
    now = 0
    allowance = Allowance(lambda: now)
    for now, expected in [(0, 100), (1, 10), (1000, 100)]:  # noqa: B007
        assert sum(allowance.take() for _ in range(200)) == expected
