import pytest

from scheduler_tui.model.change import ChangeFilter

ADD = "add job --zone UTC --command true"
# These take queries of their own, so listings leave them out.


def test_add_reports_the_schedule(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    added = cli.json("add backup --daily 02:30 --zone Europe/Rome --set region=eu -- echo 'a b' -n")
    expected = {
        "name": "backup",
        "kind": "repeat",
        "status": "active",
        "status_reason": None,
        "description": "",
        "command": "echo 'a b' -n",
        "flow": None,
        "environment": "default",
        "data": {"region": "eu"},
        "when": "Daily at 02:30",
        "cron": ["30 2 * * *"],
        "zone": "Europe/Rome",
        "next_run": "2027-03-02T01:30:00Z",
        "last_run": None,
        "cwd": str(tmp_path),
    }
    assert {name: added[name] for name in expected} == expected
    shown = [cli.json("show", added[ref]) for ref in ("name", "id", "uuid")]
    assert shown == [added] * 3


@pytest.mark.parametrize(
    ("when", "next_run"),
    [
        ("--now", "03-01T12:00"),
        ("--in 90m", "03-01T13:30"),
        ("--at 'tomorrow 9am'", "03-02T09:00"),
        ("--every 1h", "03-01T13:00"),
        ("--cron '0 18 * * *' --cron '0 15 * * *'", "03-01T15:00"),
        ("--weekly wed,FRI --time 07:00", "03-03T07:00"),
        ("--monthly 15", "03-15T09:00"),
        ("--daily 09:00 --start 2027-03-06 --weekdays", "03-08T09:00"),
    ],
)
def test_each_way_to_say_when(cli, when, next_run):
    assert cli.json(f"{ADD} {when}")["next_run"] == f"2027-{next_run}:00Z"


def test_advice_and_the_missing_loop_go_to_standard_error(cli):
    result = cli("add job --cron '0 6 1-7 * 1' --json --command no-such-program")
    assert result.json["name"] == "job"
    for words in ("0 6 * * 1#1", "not on the job's PATH", "no loop is running"):
        assert words in result.err


def test_nothing_is_said_of_the_loop_when_the_schedule_is_off(cli):
    result = cli(f"{ADD} --every 1h --off")
    assert ("It is off." in result.out, result.err) == (True, "")


def test_shell_text_after_the_dashes_gets_a_warning(cli):
    assert "use --command" in cli("add job --now -- 'echo hi | wc'").err


def test_edit_changes_only_what_is_named(cli):
    before = cli.json(f"{ADD} --every 1h --timeout 5m --weekdays --no-log --var A=1 --var B=2")
    assert "retries: 0 → 2" in cli("edit job --retries 2").out
    assert cli.json("show job") == before | {"retries": 2}


def test_edit_clears(cli):
    cli(f"{ADD} --every 1h --timeout 5m --pool db --count 3 --weekdays --var A=1 --var B=2")
    cli("edit job --description words --host web")
    edited = cli.json(
        "edit job --timeout none --pool None --count '' --description '' --no-weekdays"
        " --unset-var A --host none"
    )
    assert [edited[name] for name in ("timeout", "pool", "count", "host")] == [None] * 4
    assert (edited["description"], edited["weekdays"], edited["var"]) == ("", False, {"B": "***"})
    assert cli.json("edit job --var none")["var"] == {}


def test_edit_renames_and_turns_off_together_or_not_at_all(cli):
    cli(f"{ADD} --every 1h")
    cli("edit job --off --timeout soon", code=2)
    assert cli.json("show job")["status"] == "active"
    edited = cli.json("edit job --name other --off -- echo hi")
    assert (edited["name"], edited["status"], edited["command"]) == ("other", "off", "echo hi")


def test_an_edit_that_changes_nothing_says_so(cli):
    cli(f"{ADD} --every 1h")
    assert "Nothing to change" in cli("edit job --every 1h").out
    assert "name what to change" in cli("edit job", code=2).err


def test_duplicate_takes_changes(cli):
    cli(f"{ADD} --every 1h --timeout 5m")
    copy = cli.json("duplicate job copy --in 2h --off")
    assert (copy["kind"], copy["timeout"], copy["status"]) == ("once", "5m", "off")
    assert "is taken" in cli("duplicate job copy", code=4).err


def test_secrets_show_only_when_revealed(cli):
    outputs = [cli("add job --now --var TOKEN=hunter2 --command 'curl https://me:hunter2@x/'")]
    outputs.append(cli("edit job --var TOKEN=hunter22"))
    for line in ("show job", "list", "history"):
        outputs += [cli(line), cli(f"{line} --json")]
    assert not [each.out for each in outputs if "hunter2" in each.out + each.err]
    assert "TOKEN=hunter22" in cli("show job --reveal").out
    assert cli.json("show job --reveal")["command"] == "curl https://me:hunter2@x/"


def test_remind_books_from_a_run(cli, bench, monkeypatch):
    assert "only inside a job" in cli("remind --in 1h -- true", code=2).err
    bench.add(every="1h", var={"A": "1"})
    run = cli.json("run job")
    monkeypatch.setenv("SCHEDULER_RUN_ID", str(run["id"]))
    booked = cli.json("remind --before 1d --of '2027-03-10 09:00' --set id=7 -- echo soon")
    assert (booked["kind"], booked["next_run"]) == ("reminder", "2027-03-09T09:00:00Z")
    assert (booked["booked_by"], booked["data"]) == (run["id"], {"id": "7"})
    assert booked["var"] == {"A": "***"}
    assert "one of --in, --at, --before, --after" in cli("remind -- true", code=2).err


@pytest.mark.parametrize(
    ("flags", "named", "fix"),
    [
        ("--cron '/5 * * *'", "--cron:", "*/5 * * * *"),
        ("--cron '0 0 30 2 *'", "--cron:", "never"),
        ("--cron 0 9 * * *", "'9'", "in quotes"),
        ("--now --zone Europe/Rom", "--zone:", "Europe/Rome"),
        ("--at '2027-02-01 10:00' --zone Asia/Tokyo", "10:00 Asia/Tokyo", "later time"),
        ("--at 03/04/2027", "--at:", "2027-04-03"),
        ("--now --data '[1]'", "--data:", "JSON object"),
        ("--now --data '{a'", "--data:", "write an object"),
        ("--now --every 1h", "--every:", "only one"),
        ("--every 1M", "--every:", "1m"),
        ("--now --max-late 5", "--max-late:", "30s"),
        ("--now --retries 99999999999999999999999", "--retries:", "from 0 to 1,000"),
        ("--now --overlap maybe", "--overlap:", "queue"),
        ("--now --var novalue", "--var:", "KEY=VALUE"),
        ("--now -- echo", "--command:", "only one"),
        ("--now --description '\udcff'", "--description:", "UTF-8"),
        ("--now --reason '\udcff'", "--reason:", "UTF-8"),
        ("--now --timout 5m", "--timout", "--timeout"),
        ("", "when:", "--daily"),
    ],
)
def test_bad_input_names_the_field_and_the_fix_and_writes_nothing(cli, ws, flags, named, fix):
    result = cli(f"{ADD} {flags}", code=2)
    assert named in result.err
    assert fix in result.err
    assert (result.out, cli.json("list"), ws.store.changes.count(ChangeFilter())) == ("", [], 0)


def test_a_deleted_schedule_whose_name_was_taken_says_how_to_get_it_back(cli):
    old = cli.json("add job --every 1h -- true")
    cli("delete job --yes")
    deletion = cli.json("history job")[0]["id"]
    cli("add job --every 2h -- true")
    assert "rename that one first" in cli(f"restore {deletion}", code=4).err
    cli("edit job --name other")
    assert cli.json(f"restore {deletion}")["id"] == old["id"]
