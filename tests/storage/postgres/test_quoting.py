"""A pass quotes its values into one message, and people's text has to stay text there."""

import json

import pytest

TEXTS = ["it's", "'; DROP TABLE runs; --", "back\\slash\\'", '"{a,b}"', "$1 ? %s $$", "é\1\t☃"]


@pytest.mark.parametrize("text", TEXTS)
def test_text_comes_back_as_it_was(bench, text):
    state = {"text": text + "\0"}
    (bench.folder / "report").write_text(json.dumps({"state": state}))
    (bench.folder / "said").write_text(text)
    command = 'cat said; cp report "$SCHEDULER_OUTPUT"'
    bench.add(every="1m", command=command, data={"text": text})
    bench.settle(minutes=1)
    (run,) = bench.runs()
    assert (run.state, run.spec.data, bench.output(run)) == ("succeeded", {"text": text}, text)
    assert bench.schedule().state == state
