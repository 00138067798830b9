"""`apply` of several files, and what --prune then answers for."""

import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.samples.checkouts import FLOW, OWN, RULE, Checkout, entry

on_sqlite = pytest.mark.databases("sqlite")
PRUNE = "--env staging --prune"
NEEDS_REGION = "[inputs.region]\nrequired = true\n"
DIE_AT_THE_RULES = """
import os, signal, sys
from scheduler_tui.cli.dispatch import run
from scheduler_tui.workspace.files import apply
apply.add_rule = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
run(sys.argv[1:])
"""


def names(cli):
    return sorted(each["name"] for each in cli.json("list"))


def test_a_folder_is_applied_whole_and_then_changes_nothing(whole, cli, stored):
    before = stored()
    plan = whole.apply("--env staging --dry-run")
    assert stored() == before
    assert whole.apply() == plan | {"dry_run": False}
    assert (plan["created"], names(cli)) == (["a", "b"], ["a", "b", "f/staging/own"])
    assert cli.json("show b")["source"] == "apply:jobs/more/b.toml --env staging"
    before, again = stored(), whole.apply(PRUNE)
    assert (stored(), again["flows"]["unchanged"], again["notes"]) == (before, ["f"], [])


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (entry("z", "command = 'true'\ntimeout = 'soon'"), 2, "z.toml: schedule 1 (z): timeout"),
        (entry("a"), 2, "a.toml: schedule 1 (a) too"),
        (FLOW, 2, "are the same flow"),
        ("[[schedules]\nname = ", 2, "z.toml: is not valid TOML"),
        ("# old Mac\r" + entry("z").replace("\n", "\r"), 2, "z.toml: is not valid TOML"),
        ("[[schedule]]\nname = 'z'", 2, "did you mean schedules"),
        ("[defaults]\nretries = 1", 2, "hold only in their own file"),
        (entry("z", "command = 'true'\nenv = 'production'"), 2, "is applied to staging"),
        (RULE + "of_env = 'production'", 2, "is applied to staging"),
        (RULE + "schedule = 'nothing'", 3, "z.toml: rule 1"),
        (entry("z") + "[[pools]]\nname = 'db'", 2, "scheduler pool set"),
    ],
)
@on_sqlite
def test_one_mistake_keeps_all_of_it_out(whole, stored, text, code, words):
    before = stored()
    whole.write("z.toml", text)
    assert words in whole.apply(code=code)
    assert stored() == before


def test_a_kill_near_the_end_leaves_nothing(whole, stored, store_location):
    before = stored()
    line = ["apply", whole.folder, "--env", "staging", "--store", store_location]
    done = subprocess.run([sys.executable, "-c", DIE_AT_THE_RULES, *line])
    assert (done.returncode, stored()) == (-signal.SIGKILL, before)
    assert whole.apply()["created"] == ["a", "b"]


@on_sqlite
def test_other_programs_files_are_passed_over(files):
    files.write("a.JSON", '{"Schedules": [{"name": "a", "command": "true", "every": "1h"}]}')
    others = {
        "build.json": '{"steps": [{"name": "docker"}]}',
        "leaks.toml": '[[rules]]\nid = "key"',
        "pyproject.toml": '[project]\nname = "app"\n[tool.x]\nsteps = ["a"]',
        "tsconfig.json": '// comment\n{"rules": {},}',
    }
    for name, text in others.items():
        files.write(name, text)
    files.write("venv/pyvenv.cfg", "")
    for name in (".git/x.toml", ".x.toml", "node_modules/x.toml", "venv/x.toml", "x.toml.bak"):
        files.write(name, entry("hidden"))
    (files.folder / "loop").symlink_to(files.folder)
    done = files.apply()
    assert done["created"] == ["a"]
    assert done["passed_over"] == [str(files.folder / name) for name in others]


def test_a_deleted_file_is_pruned_and_a_renamed_one_is_not(whole, cli):
    whole.apply()
    id = cli.json("show a")["id"]
    (whole.folder / "a.toml").rename(whole.folder / "renamed.toml")
    shutil.rmtree(whole.folder / "more")
    assert len(whole.apply()["notes"]) == 2
    done = whole.apply(PRUNE)
    assert (done["pruned"], done["flows"]["pruned"], done["notes"]) == (["b"], ["f"], [])
    assert (names(cli), cli.json("show a")["id"], cli.json("flow list")) == (["a"], id, [])
    whole.write("renamed.toml", "schedules = []")
    done = whole.apply(PRUNE)
    assert (done["pruned"], len(done["rules"]["pruned"])) == (["a"], 2)


@on_sqlite
def test_a_file_or_folder_that_came_out_empty_prunes_nothing(whole, cli):
    whole.apply()
    whole.write("a.toml", "")
    assert "a.toml no longer has [[schedules]]" in whole.apply(PRUNE, code=2)
    shutil.rmtree(whole.folder / "more")
    assert "has no file of schedules" in whole.apply(PRUNE, code=2)
    assert len(names(cli)) == 3


@on_sqlite
def test_a_flow_that_is_still_used_is_not_pruned(whole, cli):
    whole.apply()
    (whole.folder / "more/f.toml").unlink()
    assert "b could not start without it" in whole.apply(PRUNE, code=4)


@on_sqlite
def test_prune_leaves_other_folders_and_what_people_made(whole, cli, tmp_path):
    other = Checkout(cli, tmp_path / "other")
    other.write("a.toml", entry("theirs"))
    other.apply()
    cli("add by-hand --env staging --every 1h -- true")
    cli("flow deploy --env staging", other.write("g.flow", FLOW.replace('"f"', '"g"')))
    done = whole.apply(PRUNE)
    assert (done["pruned"], done["flows"]["pruned"]) == ([], [])


@on_sqlite
def test_a_file_is_the_same_alone_and_in_its_folder(files):
    files.write("a.toml", entry("a") + entry("b") + entry("c"))
    files.apply(path="a.toml")
    assert files.apply()["notes"] == []
    files.write("a.toml", entry("a") + entry("b"))
    assert files.apply(PRUNE, path="a.toml")["pruned"] == ["c"]
    files.write("a.toml", entry("a"))
    assert files.apply(PRUNE)["pruned"] == ["b"]


@on_sqlite
def test_a_flow_and_its_schedules_change_together_with_no_hold(whole, bench):
    whole.apply()
    whole.write("more/f.toml", FLOW + NEEDS_REGION)
    whole.write("more/b.toml", entry("b", 'flow = "f"\ndata.region = "eu"'))
    assert whole.apply()["flows"]["deployed"][0]["held"] == []
    assert (bench.status("b"), bench.events("held")) == ("active", [])


@on_sqlite
def test_one_undo_takes_back_the_schedules_and_says_what_stands(whole, cli):
    whole.apply()
    whole.write("a.toml", entry("new") + RULE + RULE + 'schedule = "new"')
    whole.write("more/b.toml", entry("b", 'flow = "f"\nretries = 2'))
    whole.apply(PRUNE)
    assert "stands" in cli("undo").err
    assert (names(cli), cli.json("show b")["retries"]) == (["a", "b", "f/staging/own"], 0)


def test_another_copy_of_the_checkout_changes_nothing(whole, cli, stored, tmp_path):
    flags = "--env staging --prune --checkout /srv/app"
    whole.apply(flags)
    assert cli.json("show f/staging/own")["env_file"] == "/srv/app/more/own.env"
    before, clone = stored(), whole.copied_to(tmp_path / "ci/build-7")
    assert clone.drift(flags) == {}
    assert (clone.apply(flags)["notes"], stored()) == ([], before)
    (clone.folder / "a.toml").unlink()
    assert clone.apply(flags)["pruned"] == ["a"]
    assert clone.drift()["b"] == {"cwd": ("/srv/app/more", str(clone.folder / "more"))}


@on_sqlite
def test_a_rules_command_moves_only_when_it_is_told_where(files, ws, tmp_path):
    files.write("a.toml", '[[rules]]\non = "failures"\ncommand = "./page"')
    files.apply()
    assert files.copied_to(tmp_path / "ci/jobs").drift() == {}
    flags = "--env staging --checkout /srv/app"
    assert [*files.drift(flags).values()] == [{"cwd": (str(files.folder), "/srv/app")}]
    files.apply(flags)
    assert [(rule.id, rule.spec.job.cwd) for rule in ws.store.rules.all()] == [(1, "/srv/app")]


@on_sqlite
def test_files_that_say_where_they_run_need_no_flag(files, cli, stored, tmp_path):
    files.write("a.toml", "defaults.cwd = '/srv/app'\n" + entry("a", "flow='f'\nenv_file='a.env'"))
    files.write("f.toml", FLOW + OWN.replace("own.env", "/srv/own.env") + "cwd = '/srv'")
    files.apply()
    assert cli.json("show a")["env_file"] == "/srv/app/a.env"
    before, clone = stored(), files.copied_to(tmp_path / "ci/jobs")
    clone.apply()
    assert (clone.drift(), stored()) == ({}, before)


@on_sqlite
@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_in_git_a_folder_goes_by_its_repository(whole, cli, tmp_path):
    def git(folder, line):
        subprocess.run(["git", "-C", folder, *line.split()], check=True, capture_output=True)

    flags = "--env staging --prune --checkout /srv/current"
    git(whole.folder, "init")
    git(whole.folder, "remote add origin git@example.com:team/shop.git")
    whole.apply(flags)
    assert cli.json("show b")["source"] == "apply:shop/more/b.toml --env staging"
    (whole.folder / "more/b.toml").unlink()
    done = whole.apply(flags, path="more")
    assert (done["pruned"], done["flows"]["unchanged"]) == (["b"], ["f"])
    other = Checkout(cli, tmp_path / "elsewhere/jobs")
    other.write("more/x.toml", entry("x"))
    git(other.folder, "init")
    assert other.apply(flags, path="more")["flows"]["pruned"] == []


def test_a_dry_deploy_saves_nothing(files, cli, stored):
    before, path = stored(), files.write("f.toml", FLOW + OWN)
    plan = cli.json("flow deploy --dry-run", path)
    assert stored() == before
    assert "would be created" in cli("flow deploy --dry-run", path).out
    assert cli.json("flow deploy", path) == plan | {"dry_run": False}
