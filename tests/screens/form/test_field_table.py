import pytest

from scheduler_tui.model.fields.job_table import ELSEWHERE, LIMITS
from scheduler_tui.model.fields.spec_fields import to_fields
from scheduler_tui.model.fields.spec_input import Origin, build_spec
from scheduler_tui.model.fields.table import FIELDS
from screens.form.draft import Draft
from screens.form.layout import folded_rows
from screens.form.sheet import _row_lines
from screens.form.validation import read
from tests.support.samples.fields import sample


@pytest.mark.parametrize("apart", [ELSEWHERE, LIMITS], ids=["here", "elsewhere"])
def test_each_row_of_the_table_shows_its_field_and_saves_it(ws, apart):
    wanted = {name: sample(name) for name, each in FIELDS.items() if each.row and each not in apart}
    typed = wanted | {"name": "all", "command": "true", "daily": "09:00"}
    shown = Draft(ws, Origin("/"), "duplicate", spec=build_spec(typed, ws.now(), Origin("/")))
    empty = Draft(ws, Origin("/"), "new")
    for key, (_, row) in folded_rows(shown).items():
        empty.set(key, row.value)
    assert to_fields(read(empty).spec).items() >= wanted.items()


def test_no_label_of_the_table_is_cut(ws):
    for _, row in folded_rows(Draft(ws, Origin("/"), "new")).values():
        first, *_ = _row_lines(row, "", "", 80, None)
        assert row.label in "".join(words for words, _ in first)


def test_the_hint_of_rerunnable_fits_beside_the_preview(ws):
    _, row = folded_rows(Draft(ws, Origin("/"), "new"))["rerunnable"]
    # What is left of 120 columns after the labels, the options and the preview.
    assert 0 < len(row.hint) <= 40


@pytest.mark.parametrize("via", ["ssh://db-1", "slurm", "kubernetes"])
def test_the_option_that_the_form_suggests_suits_the_far_side(ws, via):
    draft = Draft(ws, Origin("/"), "new")
    for key, value in {"name": "job", "command": "true", "via": via}.items():
        draft.set(key, value)
    _, row = folded_rows(draft)["via_option.0"]
    draft.set("via_option.0", row.placeholder.partition("such as ")[2])
    assert read(draft).spec.job.via_option
