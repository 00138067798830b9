import json
import signal
import socket
import subprocess
import sys

import httpx
import pytest


@pytest.mark.databases("sqlite")
def test_the_command_serves_on_loopback_until_it_is_told_to_stop(cli):
    cli("add job --every 1d -- true")
    token = cli("hook add job").out.strip()
    with cli.start("serve --port 0") as server:
        try:
            url = server.stdout.readline().decode().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
                assert http.get("/healthz").json() == {"ok": True, "loops": 0}
                headers = {"Authorization": f"bearer {token}"}
                assert http.post("/hooks/job", headers=headers).status_code == 202
                assert [http.get(path).status_code for path in ("/", "/hooks/job")] == [404, 405]
                assert 'scheduler_http_requests_total{code="202"} 1' in http.get("/metrics").text
            port = int(url.rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as raw:
                raw.sendall(b"not http\r\n\r\n")
                assert b" 400 " in raw.recv(100)
            assert "address already in use" in cli(f"serve --port {port}", code=4).err
        finally:
            server.send_signal(signal.SIGTERM)
        said = server.stderr.read().decode()
    assert (server.returncode, said.count("\n")) == (0, 1)
    assert "no loop is running" in said


def test_a_missing_extra_gives_its_remedy():
    code = (
        "import sys; sys.modules['aiohttp'] = None; from scheduler_tui.cli.dispatch import run;"
        " sys.exit(run(['serve']))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "scheduler-tui[serve]" in line) == (1, True)


async def test_a_sealed_store_is_unavailable_and_the_caller_is_not_told_why(ws, cli, http, capsys):
    cli("add job --every 1d -- true")
    headers = {"Authorization": f"Bearer {cli('hook add job').out.strip()}"}
    with ws.transaction():
        ws.store.seal("it is a copy of /secret")
    answer = await http.post("/hooks/job", headers=headers)
    assert (answer.status_code, "secret" in answer.text) == (503, False)
    assert "/secret" in capsys.readouterr().out


def test_a_token_is_shown_once_and_its_hook_is_in_the_history(ws, cli):
    cli("add job --every 1d -- true")
    token = cli.json("hook add job")["token"]
    assert token not in repr(ws.store.hooks.all()) + json.dumps(cli.json("history"))
    assert (cli.json("show job")["hooks"], len(cli.json("hook list"))) == ([1], 1)
    assert "cannot be undone" in cli("undo", code=4).err
    cli("hook remove job")
    cli("hook remove job", code=3)
    changes = cli.json("history job")
    assert [each["action"] for each in changes] == ["remove_hook", "add_hook", "create"]
    assert cli.json(f"restore {changes[1]['id']}")["status"] == "active"
    assert cli.json("hook list") == []
