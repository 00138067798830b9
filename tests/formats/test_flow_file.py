import copy
import random
import tomllib
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.formats.files.flow_file import parse_flow, read_flow_file
from scheduler_tui.formats.files.schemas import flow_schema
from scheduler_tui.model.flows.checks import actions as action_checks
from scheduler_tui.model.flows.checks import document as checks
from scheduler_tui.model.flows.checks import steps as step_checks
from scheduler_tui.model.flows.document_reader import BadFlow, Problems
from scheduler_tui.model.flows.placeholders import fill
from scheduler_tui.workspace.flows.deploys import check_flow
from tests.support.flows import flow_of_steps

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.toml"))
FLOWS = [path for path in EXAMPLES if "[[steps]]" in path.read_text()]
SCHEMA = flow_schema()
ANY_STEP = 'run = "true"'


def parse(text):
    return parse_flow(text, "f.toml", "/")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (
            'name = "a"\nwait_fro = "1h"',
            "step 1 (a): wait_fro: is not a known key; did you mean wait_f",
        ),
        ('name = "a"', "step 1 (a): does nothing"),
        ('run = "a"\nwait_for = "1h"', "wait_for: cannot go with run"),
        ('run = ["awk", "{print $1}"]', "write {{ for the brace itself"),
        ('run = ["echo", "{env.KEY}"]', "is only for http steps"),
        ('http = { url = "http://h", json = "{env}" }', "must be written {env.NAME}"),
        ("run = []", "run: is empty"),
        ('run = "a"\nsave_as = "state"', "save_as: state is a reserved name"),
        ('wait_for = "soon"', "wait_for: 'soon' is not a duration"),
        ('http = { url = "example.com" }', "http.url: must be one line that begins with http"),
        ('http = { url = "http://h", json = 1, body = "" }', "http.body: cannot go with json"),
        ('http = { url = "http://h", metod = "GET" }', "http.metod: is not a known key; did you"),
        ('remind = { before = "1d" }', "remind: of: goes with before or after"),
        ('remind = { in = "1d", flow = "{name}" }', "remind.flow: use up to 64 letters"),
        ('date = { zone = "Mars/Base" }', "date.zone: "),
        ('date = { min = "now" }', "date.min: needs check"),
    ],
)
def test_a_mistake_is_named_with_its_file_step_and_field(step, words):
    with pytest.raises(BadFlow, match=r"^f\.toml: step 1") as raised:
        parse(flow_of_steps(step))
    assert words in str(raised.value)


def test_every_mistake_is_named_at_once():
    head = """
        colour = 1
        inputs.a.type = "txt"
        inputs.b = { type = "number", default = "many" }
        reminder.fields.to.required = true
        starts.sms = "frist"
        schedules = [{ name = "s", command = "true" }]
    """
    with pytest.raises(BadFlow) as raised:
        parse(flow_of_steps(*[f'name = "first"\n{ANY_STEP}'] * 2, head=head))
    assert [problem.partition(":")[0] for problem in raised.value.problems] == [
        *("colour", "inputs.a.type", "inputs.b.default", "reminder.fields.to", "schedule 1 (s)"),
        *("step 2 (first)", "starts.sms"),
    ]


def test_a_file_as_people_save_it_is_the_same_flow(tmp_path):
    clean = """name = "f"
[inputs.Day]
type = "date"
[[steps]]
run = '''one
two'''
save_as = "Out"
[[steps]]
wait_until = "2027-03-05T14:00:00Z"
[[steps]]
http = { method = "GET", url = "http://h/{Day}" }"""
    saved = clean.replace('"2027-03-05T14:00:00Z"', "2027-03-05 14:00:00Z").replace("\n", "\r\n")
    for word in ("name", "steps", "type", "date", "url"):
        saved = saved.replace(word, word.title())
    path = tmp_path / "f.toml"
    path.write_bytes(saved.replace("save_as", "SAVE-AS").replace("GET", "get").encode("utf-8-sig"))
    assert read_flow_file(str(path)).document == parse(clean).document


def test_the_schema_has_the_keys_that_are_read():
    problems, definitions = Problems(""), SCHEMA["definitions"]
    step = definitions["step"]["properties"]
    for described, readers in [
        (SCHEMA, checks.flow_readers(problems)),
        (SCHEMA["properties"]["reminder"], checks.reminder_readers(problems)),
        (definitions["input"], step_checks.INPUT_READERS),
        (definitions["schedule"], checks.SCHEDULE_READERS),
        (definitions["step"], step_checks.step_readers(problems)),
        (step["http"], action_checks.HTTP_READERS),
        (step["remind"], action_checks.REMIND_READERS),
        (step["date"], action_checks.DATE_READERS),
    ]:
        assert described["properties"].keys() == readers.keys()


def test_the_schema_takes_the_examples_and_refuses_mistakes():
    assert len(FLOWS) >= 6
    for path in FLOWS:
        jsonschema.validate(tomllib.loads(path.read_text()), SCHEMA)
    for step in ('name = "a"', 'run = "a"\nwait_for = "1h"', 'remind = { before = "1d" }'):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(tomllib.loads(flow_of_steps(step)), SCHEMA)


@given(st.text("{}a.0 é\n", max_size=12), st.text(max_size=12))
def test_any_template_is_filled_once_or_refused(template, value):
    try:
        filled = fill(template, {"a": [value]}, "run")
    except BadInput:
        filled = None
    if not set(template) & set("{}"):
        assert filled == template
    assert fill("{a.0}", {"a": [value]}, "run") == value
    escaped = template.replace("{", "{{").replace("}", "}}")
    assert fill(escaped + "{a}", {"a": value}, "run") == template + value


def places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places_in(item)


@pytest.mark.slow
def test_any_mangled_file_gives_a_flow_or_our_own_error(ws):
    chance = random.Random(5)
    documents = [tomllib.loads(path.read_text()) for path in FLOWS]
    every_place = [place for document in documents for place in places_in(document)]
    keys = [key for _, key in every_place if isinstance(key, str)]
    keys += [*checks.SCHEDULE_READERS, "starts", "wait_for", "max", "body"]
    values = [owner[key] for owner, key in every_place]
    values += [
        "",
        "{",
        "{x",
        "\0",
        "9" * 400,
        -1,
        1e308,
        float("nan"),
        True,
        [],
        {},
        [[]],
        [{}],
    ] * 15
    accepted = 0
    for _ in range(600):
        document = copy.deepcopy(chance.choice(documents))
        for _ in range(chance.randint(1, 2)):
            owner, key = chance.choice(list(places_in(document)))
            if isinstance(owner, dict) and chance.random() < 0.4:
                key = chance.choice(keys)
            owner[key] = copy.deepcopy(chance.choice(values))
        with suppress(SchedulerError):
            check_flow(ws, parse(tomli_w.dumps(document)))
            accepted += 1
    assert 0 < accepted < 600
