"""`via` and its options as people type them: in flags, files and flows. Nothing is run."""

import shlex
import tomllib

import jsonschema
import pytest

from scheduler_tui.errors import BadInput
from scheduler_tui.executors.executor import Target
from scheduler_tui.executors.ssh import ssh_command
from scheduler_tui.formats.add_line import add_line
from scheduler_tui.formats.files.flow_file import parse_flow
from scheduler_tui.model.fields.masks import mask_credentials
from scheduler_tui.model.flows.flow import flow_from
from scheduler_tui.planner.work import step_settings
from tests.support.flows import deploy, flow_of_steps

pytestmark = pytest.mark.databases("sqlite")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("ssh://web1", "ssh://web1"),
        (" SSH://Deploy@Web-1.example:2222/ ", "ssh://Deploy@Web-1.example:2222"),
        ("ssh://me@corp@[::1]:22", "ssh://me@corp@[::1]:22"),
        ("ssh://[2001:DB8::1]", "ssh://[2001:DB8::1]"),
        ("ssh://[::ffff:192.0.2.1]:22/", "ssh://[::ffff:192.0.2.1]:22"),
        ("ssh://me@[fe80::1%eth0]", "ssh://me@[fe80::1%eth0]"),
        ("Slurm", "slurm"),
        ("local", None),
        ("none", None),
    ],
)
def test_a_place_is_read_as_people_type_it(bench, typed, stored):
    assert bench.spec(now=True, via=typed).job.via == stored


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"via": "web1"}, "did you mean ssh://web1?"),
        ({"via": "slrum"}, "did you mean slurm?"),
        ({"via": "ssh://-oProxyCommand=x"}, "is not ssh://"),
        ({"via": "ssh://a b"}, "is not ssh://"),
        ({"via": "ssh://web1/srv"}, "is not ssh://"),
        ({"via": "ssh://web1:70000"}, "is not ssh://"),
        ({"via": "ssh://[1:2]"}, "is not ssh://"),
        ({"via": "ssh://[::1::2]:22"}, "is not ssh://"),
        ({"via": "ssh://[web1]"}, "is not ssh://"),
        ({"via": "ssh://me@2001:db8::1"}, "did you mean ssh://me@[2001:db8::1]?"),
        ({"via": "::1"}, "did you mean ssh://[::1]?"),
        ({"via": "ssh://me:hunter2@web1"}, "cannot hold a password"),
        ({"via_option": "mem=1G"}, "only for a job with via"),
        ({"via": "ssh://a", "via_option": "StrictHostKeyChecking=no"}, "ssh has no option"),
        ({"via": "ssh://a", "via_option": "patience=soon"}, "via_option"),
        ({"via": "ssh://a", "via_option": "jump"}, "KEY=VALUE"),
        ({"via": "ssh://a", "memory_max": "1G"}, "only on the loop's own host"),
        ({"via": "slurm", "via_option": "requeue=true"}, "set by the scheduler"),
        ({"via": "slurm", "via_option": "arr=1-9"}, "set by the scheduler"),
        ({"via": "slurm", "via_option": "uid=7"}, "set by the scheduler"),
        ({"via": "slurm", "via_option": "signal=B:USR1@60"}, "without B:"),
        ({"via": "k8s"}, "needs an image"),
        ({"via": "kubernetes", "via_option": "imgae=x"}, "did you mean image?"),
        ({"via": "kubernetes", "via_option": ["image=x", "memory=512m"]}, "like 512Mi"),
        ({"via": "kubernetes", "via_option": ["image=x", "node-selector=ssd"]}, "like disk=ssd"),
        ({"via": "kubernetes", "via_option": ["image=x", "namespace=../x"]}, "like night-jobs"),
    ],
)
def test_a_mistake_is_named(bench, typed, words):
    with pytest.raises(BadInput) as refused:
        bench.spec(now=True, **typed)
    assert words in str(refused.value)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("jump", ["gate", "me@gate:2222", "a,me@[::1]:22,ssh://b", "none"])
def test_a_jump_that_is_accepted_reaches_ssh_as_it_was_typed(bench, jump):
    options = bench.spec(now=True, via="ssh://a", via_option=f"jump={jump}").job.via_option
    assert f" -J {jump} " in " ".join(ssh_command(Target("ssh://a", tuple(options.items()))))


@pytest.mark.parametrize(
    "jump",
    ["a b", "a, b", "a,", "-v", "a:0", "a:70000", "::1", "[1:2]", "a$b@c", "[::1%lo]", "me:pw@a"],
)
def test_a_jump_that_ssh_could_not_use_is_refused_as_it_is_typed(cli, jump):
    said = cli(f"add a --daily 09:00 --via ssh://a --via-option 'jump={jump}' -- true", code=2).err
    assert "jump must be like gate, me@gate:2222 or [2001:db8::1]" in said
    assert "me:pw" not in said


def test_a_logins_name_is_shown_and_a_password_is_not():
    assert mask_credentials("ssh://me@a ssh://me:pw@a http://me@a") == (
        "ssh://me@a ssh://***@a http://***@a"
    )


def test_the_folder_and_the_options_follow_the_kind_of_place(bench):
    def job_after(**typed):
        bench.edit(**typed)
        job = bench.schedule().spec.job
        return job.cwd, job.via_option

    here = str(bench.folder)
    bench.add(every="1h")
    assert job_after(via="slurm", via_option=["--Mem_Per_CPU=1G"]) == (here, {"mem-per-cpu": "1G"})
    assert job_after(via_option=["qos=low", "mem-per-cpu="]) == (here, {"qos": "low"})
    assert job_after(via="ssh://a", via_option=["identity=key"]) == (
        None,
        {"identity": f"{here}/key"},
    )
    assert job_after(cwd="/srv", via_option="none") == ("/srv", {})
    assert job_after(via="ssh://b") == ("/srv", {})
    assert job_after(via="none") == (here, {})


def test_it_goes_from_flags_to_json_a_file_and_an_add_line_and_back(cli, bench, tmp_path):
    cli("add a --daily 09:00 --via ssh://me@web1 --via-option jump=gate --command uptime")
    wanted = {"via": "ssh://me@web1", "via_option": {"jump": "gate"}, "cwd": None}
    assert cli.json("show a").items() >= wanted.items()
    shown = cli("show a").out
    assert "ssh://me@web1" in shown
    assert "jump=gate" in shown

    exported = cli("export").out
    jsonschema.validate(tomllib.loads(exported), cli("schema").json)
    (path := tmp_path / "copy.toml").write_text(exported.replace('name = "a"', 'name = "b"'))
    cli(f"apply {path}")
    assert "1 unchanged" in cli(f"apply {path}").out
    line = add_line(bench.schedule("a").spec, bench.origin, bench.clock.now)
    cli(shlex.join(["add", "c", *shlex.split(line)[3:]]))
    assert all(cli.json(f"show {name}").items() >= wanted.items() for name in "bc")


def test_a_files_defaults_reach_only_schedules_of_the_same_kind_of_place(cli, tmp_path):
    (path := tmp_path / "jobs.toml").write_text(
        '[defaults]\nvia = "slurm"\nvia_option = {partition = "p"}\ndaily = "9:00"\ncommand = ":"\n'
        '[[schedules]]\nname = "a"\nvia_option = {nodes = 2, exclusive = true}\n'
        '[[schedules]]\nname = "b"\nvia = "ssh://web1"\n'
        '[[schedules]]\nname = "c"\nvia = "local"\n'
    )
    cli(f"apply {path}")
    assert [(each["via"], each["via_option"], each["cwd"]) for each in cli.json("list")] == [
        ("slurm", {"partition": "p", "nodes": "2", "exclusive": "true"}, str(tmp_path)),
        ("ssh://web1", {}, None),
        (None, {}, str(tmp_path)),
    ]


@pytest.mark.parametrize("folder", ["~/app", "app"])
def test_a_far_folder_is_never_read_as_one_of_this_machine(bench, cli, tmp_path, folder):
    with pytest.raises(BadInput, match="whole path on the far side"):
        bench.add(every="1h", via="ssh://web1", cwd=folder)
    (path := tmp_path / "jobs.toml").write_text(
        '[[schedules]]\nname = "a"\ndaily = "9:00"\ncommand = ":"\n'
        f'via = "ssh://web1"\ncwd = "{folder}"\n'
    )
    assert "whole path on the far side" in cli(f"apply {path}", code=2).err
    assert bench.add(every="1h", via="slurm", cwd=folder).spec.job.cwd.endswith("/app")


def test_a_flows_own_remote_schedule_does_not_take_the_flows_folder(bench):
    own = '[[schedules]]\nname = "s"\ndaily = "9:00"\nvia = "ssh://web1"'
    deploy(bench.ws, flow_of_steps('run = "true"', head=own), folder=bench.folder)
    assert bench.schedule("f/default/s").spec.job.cwd is None


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('run = ":"\nvia = "web1"', "did you mean ssh://web1"),
        ('run = ":"\nvia = "kubernetes"', "needs an image"),
        ('run = ":"\nvia = "ssh://{item}"\nvia_option = {mem = "1G"}', "ssh has no option mem"),
        ('run = ":"\nvia = "ssh://a"\nvia_option = {jump = "a b"}', "jump must be like"),
        ('run = ":"\nvia = "slurm"\nnice = 5', "only on the loop's own host"),
        ('run = ":"\nvia = "ssh://a"\nvia_option = {config = "cfg"}', "a whole path"),
        ('wait_for = "1h"\nvia = "slurm"', "only for a step with run"),
    ],
)
def test_a_steps_mistake_is_found_before_it_is_deployed(step, words):
    with pytest.raises(BadInput, match=words):
        parse_flow(flow_of_steps(step), "flow.toml", "/")


@pytest.mark.parametrize(
    ("step", "via", "options", "keeps_folder"),
    [
        ({"run": ":"}, "slurm", {"qos": "low"}, True),
        ({"run": ":", "via_option": {"mem": "{n}G"}}, "slurm", {"qos": "low", "mem": "4G"}, True),
        ({"run": ":", "via": "local"}, None, {}, True),
        ({"run": ":", "via": "ssh://web{n}"}, "ssh://web4", {}, False),
        ({"http": {"url": "http://localhost"}}, None, {}, True),
    ],
)
def test_a_step_runs_where_it_or_else_its_schedule_says(bench, step, via, options, keeps_folder):
    schedules = bench.spec(now=True, via="slurm", via_option="qos=low").job
    job = step_settings(flow_from({"name": "f", "steps": [step]}).steps[0], schedules, {"n": 4})
    assert (job.via, job.via_option, bool(job.cwd)) == (via, options, keeps_folder)
