import json
import subprocess
import sys
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scheduler_tui.keeper.masking.mask import Mask
from scheduler_tui.keeper.masking.names import looks_secret
from tests.support.keeper import eventually

SECRET = "s3cr3t-value"
WITH_SECRET = {"env": {"PATH": "/usr/bin:/bin", "A": SECRET}, "secret": ("A",)}


def test_names_look_secret_by_whole_words():
    secret = """PGPASSWORD db_password GITHUB_TOKEN AWS_SECRET_ACCESS_KEY API_KEY_2 APIKEY KEY
        MYSQL_PWD SMTP_PASS VAULT_SECRET_ID apiKey"""
    plain = """KEYBOARD MONKEY SSH_KEY_PATH PASSWORD_FILE TOKENIZER MAX_TOKENS SECRETARY PWD OLDPWD
        AWS_ACCESS_KEY_ID PUBLIC_KEY BYPASS RESTIC_PASSWORD_COMMAND _"""
    assert list(filter(looks_secret, (secret + " " + plain).split())) == secret.split()


@given(
    st.lists(st.text("ab", min_size=6, max_size=8), min_size=1, max_size=3),
    st.lists(st.text("ab", max_size=12), max_size=8),
)
def test_it_does_not_matter_where_writes_end(values, pieces):
    secrets = [("A", value) for value in values]
    mask = Mask(secrets)
    kept = b"".join(mask.feed(piece.encode()) for piece in pieces) + mask.feed(b"", is_last=True)
    assert kept.decode() == Mask(secrets).whole("".join(pieces))
    assert not any(value.encode() in kept for value in values)


def test_secrets_that_overlap_leave_no_part_and_short_ones_stay():
    mask = Mask([("A", "abcdefgh"), ("B", "ghijklmn"), ("C", "12345")])
    assert mask.whole("<abcdefghijklmn> 12345 abcdefg") == "<***> 12345 abcdefg"


def test_it_knows_other_spellings():
    value = 'it\'s é "🔑"/\nsecond line'
    in_json, in_urls = json.dumps(value)[1:-1], (quote(value, ""), quote(value), quote_plus(value))
    in_python = (repr(value)[1:-1], repr(value.encode())[2:-1])
    for text in (in_json, in_json.replace("/", "\\/"), *in_urls, *in_python, "second line"):
        assert Mask([("A", value)]).whole(text) == "***"


@pytest.mark.parametrize(("value", "masks"), [('Zq7 it\'s $5 & "more"!', 4), ("Zq7-café", 3)])
def test_it_knows_how_bash_quotes(rig, value, masks):
    command = 'export -p | grep " A="; printf "%q\\n" "$A"; set -x; : "$A"; [[ x != "$A" ]]'
    env = {"PATH": "/usr/bin:/bin", "A": value}
    attempt = rig.launch("", argv=["/bin/bash", "-c", command], env=env, secret=("A",))
    rig.exited(attempt)
    assert rig.printed(attempt).count(b"***") == masks


def test_a_report_cannot_carry_one_in_escapes(rig):
    report = json.dumps({"state": {"a": SECRET}}).replace("-", "\\u002d")
    ended = rig.run('cat > "$SCHEDULER_OUTPUT"', stdin=report, **WITH_SECRET)
    assert (ended.result, ended.masked_in_result) == ('{"state": {"a": "***"}}', "A")


def test_nothing_that_the_keeper_writes_has_them(rig, tmp_path):
    (tmp_path / "vars").write_text('DB_PASSWORD="it\'s $A!"\nREGION=eu-west-1\n')
    command = """
        set -x; : "$DB_PASSWORD" $REGION $FROM_VAULT; set +x
        echo "[\\"$FROM_VAULT\\"]" > "$SCHEDULER_OUTPUT"
        printf 'a s3cr'; until [ -e go ]; do sleep 0.01; done; printf '3t-value s3'"""
    vault = "echo FROM_VAULT=$(echo $REGION | tr a-z A-Z)"
    settings = {"env_file": "vars", "env_command": vault, "argv": ["/bin/bash", "-c", command]}
    attempt = rig.launch("", **settings, **WITH_SECRET)
    eventually(lambda: rig.printed(attempt).endswith(b"a "))
    (tmp_path / "go").touch()
    ended = rig.exited(attempt)
    assert rig.printed(attempt) == b"+ : '***' eu-west-1 ***\n+ set +x\na *** s3"
    assert (ended.result, ended.masked_in_result) == ('["***"]\n', "FROM_VAULT")


@pytest.mark.parametrize("lines", [1_000_000, 20_000])
def test_the_end_of_a_flood_is_masked_and_comes_while_the_job_still_runs(rig, lines):
    command = f"yes {'$A' * 5} | head -n {lines // 5}; echo end; sleep 999"
    attempt = rig.launch(command, output_limit=4000, **WITH_SECRET)
    eventually(lambda: rig.printed(attempt).endswith(b"***\nend\n"))
    assert set(rig.printed(attempt).removesuffix(b"end\n")) == set(b"*\n")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("echo B=hunter22; echo no $A hunter22 >&2; exit 3", "exit code 3 (no *** ***)"),
        ("echo hunter 22", "line 1 is not NAME=value"),
        ("false | cat", "it printed no variables"),
        ("echo '{\"a\": hunter22'", "not valid JSON"),
        ("yes", "over 10 MiB"),
    ],
)
def test_an_env_command_that_fails_keeps_the_job_from_starting(rig, command, words):
    ended = rig.run("echo ran", env_command=command, **WITH_SECRET)
    assert words in ended.start_error
    assert (ended.may_pass, rig.printed(ended.attempt)) == (True, b"")


def test_what_an_env_command_prints_past_the_limit_is_not_read():
    asked = "print(call(['yes'], {'PATH': os.defpath}, 60))"
    script = f"import os; from scheduler_tui.keeper.launch.calls import call; {asked}"
    assert subprocess.check_output([sys.executable, "-c", script]) == (
        b"('it printed over 1 MiB', b'')\n"
    )


def test_an_env_command_may_print_much_json_and_leave_an_agent_behind(rig, tmp_path):
    values = {f"V{n}": f"{n:030}" for n in range(3000)} | {"PORT": 5432, "HOST": "db.internal"}
    (tmp_path / "vault").write_text(json.dumps(values))
    vault = "(until [ -e go ]; do sleep 0.05; done) & cat vault"
    said = rig.output_of("echo $V2999 $PORT $HOST; >go", env_command=vault, not_secret=("HOST",))
    assert said == "*** 5432 db.internal\n"
