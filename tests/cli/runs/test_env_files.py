"""What a job gets from the lines of its env file."""

import subprocess

import pytest

pytestmark = pytest.mark.databases("sqlite")

AS_IN_A_SHELL = [
    "'pa${ss}word'",
    "'pa$HOME'",
    r'"pa\$sword"',
    r'"pa\${ss}word"',
    r'"a\\${SET}"',
    r'"a\`b\"c\d\bin"',
    r"pa\$sword",
    r"two\ words",
    r"'a\\b\n'",
    r"'C:\dir\'",
    r"'it'\''s'",
    """'a'"b $SET"/c""",
    '"$SET/bin:${SET}"',
    "$SET:x",
    "${EMPTY:-else}${EMPTY-no}${UNSET-yes}${UNSET:-${SET}}${UNSET}",
    "'two\nlines # of it'",
    '"one \\\nline"',
    "'#x' # note",
    "a#b # it's a note",
    "#x",
    " # nothing",
    "''",
    "~/bin",
]
# A shell would run, split or mangle these.
AS_IN_ENV_FILES = {
    "two words ": "two words",
    ' "spaced" ': "spaced",
    r'"-----\nkey\n"': "-----\nkey\n",
    r"'it\'s'": "it's",
    "pa$sword$$SET": "pa$sword$$SET",
    "$2b$12$abc": "$2b$12$abc",
    r"\\server\share": r"\\server\share",
    '{"a": "b"}': '{"a": "b"}',
    "https://x/?a=1&b=(2);": "https://x/?a=1&b=(2);",
    "$(touch ran)`touch ran`": "$(touch ran)`touch ran`",
    "${PORT:80}": "${PORT:80}",
}


def run_with(bench, text, command="true"):
    (bench.folder / "vars").write_text(text)
    bench.add(now=True, env_file="vars", var=["HOME=/home/job"], command=command)
    bench.settle()
    return bench.runs()[0]


def file_and_command(values):
    lines = ["SET=set", "EMPTY=", *(f"V{n}={value}" for n, value in enumerate(values))]
    return "\n".join(lines), "printf '%s|' " + " ".join(f'"$V{n}"' for n in range(len(values)))


def test_values_are_read_as_a_shell_reads_them(bench):
    text, command = file_and_command(AS_IN_A_SHELL)
    script = ["/bin/sh", "-c", f"{text}\n{command}"]
    expected = subprocess.check_output(script, env={"HOME": "/home/job"}, text=True)
    assert expected.startswith("pa${ss}word|pa$HOME|pa$sword|")
    assert bench.output(run_with(bench, text, command)).split("|") == expected.split("|")


def test_the_habits_of_env_files_are_kept(bench):
    run = run_with(bench, *file_and_command(AS_IN_ENV_FILES))
    assert bench.output(run).split("|")[:-1] == list(AS_IN_ENV_FILES.values())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("B=${A#x}", "line 3 has a ${…} that only a shell"),
        ("B='open", "line 3 is not NAME=value"),
        ('B="a" b', "line 3 is not NAME=value"),
        ("B='a'" + "b" * 5000 + ";", "line 3 is not NAME=value"),
        ("source other", "line 3 is not NAME=value"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_keeps_the_job_from_starting(bench, line, cause):
    run = run_with(bench, f"A='1\n'\n{line}\n")
    assert run.state == "failed"
    assert cause in run.error
