"""The README's recording, as scripts/record_app.py last made it."""

import re
from xml.etree import ElementTree

from scripts.record_app import RECORDING


def test_it_is_small_and_short():
    assert RECORDING.stat().st_size < 1_000_000
    assert 20 <= float(re.search(r"play ([\d.]+)s", RECORDING.read_text("utf-8"))[1]) <= 30


def test_its_frames_tell_the_story_in_order():
    parts = {each.get("id"): each for each in ElementTree.parse(RECORDING).iter()}
    frames = (
        " ".join(words for use in frame for words in parts[use.get("href")[1:]].itertext())
        for frame in parts["film"]
    )
    story = ("No repeats yet", "New schedule", "Running", "following", "1 saved", "Load on")
    for words in story:
        assert any(words in frame for frame in frames), words
