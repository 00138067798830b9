"""Messages, pings and `http` steps behind a proxy or a private authority, all on loopback."""

import os
import subprocess

import certifi
import pytest
import truststore

from tests.support.flows import run_steps
from tests.support.keeper import eventually
from tests.support.web import web_server

pytestmark = pytest.mark.databases("sqlite")


@pytest.fixture(autouse=True)
def plain_shell(monkeypatch):
    for name in os.environ:
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith("SSL_CERT"):
            monkeypatch.delenv(name)


@pytest.fixture
def private(tmp_path):
    """A server whose authority is in `.store`, laid out as OpenSSL keeps the system's."""
    store, key = tmp_path / "certs", tmp_path / "key"
    store.mkdir()
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", store / "ca.pem"]
    subprocess.run([*make.split(), *files], check=True, capture_output=True)
    subprocess.run(["openssl", "rehash", store], check=True)
    # An earlier test may have sent a message from this process.
    truststore.extract_from_ssl()
    with web_server(certificate=(store / "ca.pem", key)) as server:
        server.store, server.authority = str(store), str(store / "ca.pem")
        yield server


@pytest.fixture
def daemon(cli):
    yield lambda *flags, **env: cli.process("daemon --detach", *flags, env=env)
    cli.process("daemon --stop")


def test_webhooks_and_apprise_trust_what_openssl_trusts(cli, private):
    for scheme in ("https", "jsons"):
        cli("notify add --on overdue --url", private.url.replace("https", scheme))

    def works(**env):
        return [each["ok"] for each in cli.process("notify test --json", env=env, code=None).json]

    assert works() == [False, False]
    assert works(SSL_CERT_DIR=private.store) == [True, True]
    assert works(SSL_CERT_FILE=private.authority) == [True, True]
    said = cli.process("notify test", env={"SSL_CERT_FILE": "/missing.pem"}, code=1).out
    assert said.count("SSL_CERT_FILE names /missing.pem") == 2


def test_an_http_step_trusts_it_too(bench, private):
    step = f'http = {{ url = "{private.url}" }}'
    # A file that is given takes nothing away from the folder.
    both = [f"SSL_CERT_DIR={private.store}", f"SSL_CERT_FILE={certifi.where()}"]
    assert run_steps(bench, step, var=both).state == "succeeded"


def test_a_test_does_not_pass_on_what_only_the_shell_has(cli, private, daemon):
    cli("notify add --on overdue --url", private.url)
    shell = {"SSL_CERT_FILE": private.authority}
    assert "this shell's SSL_CERT_FILE" in cli.process("notify test", env=shell).err
    daemon()
    said = cli.process("notify test", env=shell, code=1)
    assert "CERTIFICATE_VERIFY_FAILED" in said.out
    assert "service install" in said.err
    assert [(each["pending"], each["error"]) for each in cli.json("notify list")] == [(0, None)]


def test_a_test_and_a_ping_take_the_daemons_proxy(cli, daemon):
    with web_server() as proxy, web_server() as target:
        cli("notify add --on overdue --url", f"{target.url}/hook")
        daemon("--ping", f"{target.url}/ping", HTTP_PROXY=proxy.url)
        cli.process("notify test")
        eventually(lambda: len(proxy.seen) == 2)
        assert {each.path for each in proxy.seen} == {f"{target.url}/hook", f"{target.url}/ping"}
        assert target.seen == []


@pytest.mark.parametrize(
    ("variables", "is_proxied"),
    [
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "fd00::/8"}, True),
        ({"HTTP_PROXY": "{proxy}", "no_proxy": "fd00::/8, 127.0.0.0/8"}, False),
        ({"http_proxy": "{address}", "ALL_PROXY": "socks5://{address}"}, True),
        ({"HTTPS_PROXY": "{proxy}"}, False),
    ],
)
def test_webhooks_apprise_and_http_steps_choose_the_same_way(cli, bench, variables, is_proxied):
    with web_server() as proxy, web_server() as target:
        names = {"proxy": proxy.url, "address": proxy.url.removeprefix("http://")}
        env = {name: value.format(**names) for name, value in variables.items()}
        for scheme in ("http", "json"):
            cli("notify add --on overdue --url", target.url.replace("http", scheme))
        cli.process("notify test", env=env)
        var = [f"{name}={value}" for name, value in env.items()]
        assert run_steps(bench, f'http = {{ url = "{target.url}" }}', var=var).state == "succeeded"
        assert (len(proxy.seen), len(target.seen)) == ((3, 0) if is_proxied else (0, 3))


def test_a_webhook_goes_direct_to_an_address_that_is_exempt_with_its_port(cli):
    with web_server() as proxy, web_server() as target:
        cli("notify add --on overdue --url", target.url)
        env = {"HTTP_PROXY": proxy.url, "NO_PROXY": target.url.removeprefix("http://")}
        cli.process("notify test", env=env)
        assert (len(proxy.seen), len(target.seen)) == (0, 1)


def test_a_proxy_that_fails_is_named_without_its_password(cli):
    with web_server() as proxy, web_server() as target:
        # This server knows no CONNECT.
        cli("notify add --on overdue --url", target.url.replace("http", "https"))
        env = {"HTTPS_PROXY": proxy.url.replace("//", "//me:hunter2@")}
        said = cli.process("notify test", env=env, code=1).out
        env = {"HTTPS_PROXY": proxy.url.replace("//", "//me:hunter2/x@")}
        said += cli.process("notify test", env=env, code=1).out
    assert f"through the proxy {proxy.url.removeprefix('http://')}" in said
    assert "percent-encode its password" in said
    assert "hunter2" not in said


def test_the_service_gets_the_shells_proxy_and_certificates(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    given = {"HTTPS_PROXY": "http://127.0.0.1:3128", "no_proxy": "near", "SSL_CERT_FILE": "ca.pem"}
    text = cli.process("service print", env=given).out
    for words in (*given, "http://127.0.0.1:3128", str(tmp_path / "ca.pem")):
        assert words in text
