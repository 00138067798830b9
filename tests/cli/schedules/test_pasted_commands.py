"""Commands as they are pasted: whole scripts, and text from documents."""

import json

import pytest

from tests.support.app.form import filling_in
from tests.support.flows import flow_of_steps

pytestmark = pytest.mark.databases("sqlite")

PASTED = "ls\u00a0-l"
ADVICE = "no-break space (U+00A0, character 3)"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (PASTED, ADVICE),
        ("echo 'a\u202fb'", "narrow no-break space"),
        ("echo \u201chi there\u201d", "left double quotation mark (U+201C, character 6)"),
        ("echo \u2018hi\u2019", "is not read as a quote; type '"),
        ('echo "hi\u201d', "right double quotation mark"),
        ("echo '{\u201ca\u201d: 1}'", "left double quotation mark"),
        ("ls \u2013l", "en dash"),
        ("ls \u2014all", "em dash"),
        ("ls /tmp\u200b", "zero width space"),
        ("\ufeffls", "U+FEFF"),
        ("ls \uff5c wc", "fullwidth vertical line"),
    ],
)
def test_a_lookalike_is_named_and_the_command_kept(cli, command, words):
    result = cli("add job --every 1h --json --command", command)
    assert words in result.err
    assert result.json["command"] == command


@pytest.mark.parametrize(
    "command",
    ['echo "it\u2019s \u201cdone\u201d \u2014 at 9\u201317"', "ls café 日本 # \u201cwhy\u201d"],
)
def test_prose_gets_no_advice(cli, command):
    assert "U+" not in cli("add job --every 1h --command", command).err


def test_every_command_that_saves_one_gives_the_advice(cli):
    assert "en dash" in cli("add job --every 1h --host far -- ls \u2013l").err
    assert ADVICE in cli("edit job --command", PASTED).err
    assert ADVICE in cli("duplicate job copy").err
    assert ADVICE in cli("notify add --on failed --command", PASTED).err


def test_doctor_does_not_fail_a_job_for_its_text(cli):
    cli("add job --every 1h --command", "echo \u201chi\u201d")
    assert "U+" not in cli("doctor", code=None).out


def test_a_flows_steps_get_advice(cli, tmp_path):
    steps = (
        f'run = "{PASTED}"',
        'run = ["ls", "\u2013l"]',
        'date = { next_business_day = true, holidays = "GB" }\nsave_as = "day"',
    )
    own = '[[schedules]]\nname = "s"\ncron = "0 9 * * *"\nholidays = "DE"\n'
    (tmp_path / "f.toml").write_text(flow_of_steps(*steps) + own)
    result = cli("flow check", tmp_path / "f.toml")
    for words in (ADVICE, "en dash", "GB-ENG", "DE-BY"):
        assert words in result.out + result.err


def test_a_file_gets_advice_for_new_and_changed_commands_and_rules(cli, tmp_path):
    file = tmp_path / "jobs.json"
    jobs = [{"name": "job", "every": "1h", "command": PASTED}]
    file.write_text(json.dumps({"schedules": jobs}))
    assert ADVICE in cli("apply --dry-run", file).err
    cli("add job --every 1h -- true")
    assert ADVICE in cli("apply --dry-run", file).err
    file.write_text(json.dumps({"rules": [{"on": "failed", "command": PASTED}]}))
    assert ADVICE in cli("apply --dry-run", file).err


@pytest.mark.parametrize("way", ["type", "paste"])
async def test_the_form_advises_before_saving(ws, way):
    async with filling_in(ws, size=(120, 40)) as user:
        await user.fill(name="job", command="")
        await getattr(user, way)(PASTED)
        assert "no-break space" in user.text
        assert ws.store.schedules.named("job") is None
