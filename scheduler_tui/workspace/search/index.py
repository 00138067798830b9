"""The index, which spares a search the runs that cannot hold its text.

It has the trigrams of each ended run's words, and of the joints between them. Whatever it has not
got is read, and so is every run that it does not rule out: it changes how long a search takes, and
never what is found.
"""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from heapq import merge

from scheduler_tui.model.output.output_index import IndexUnusable, OutputIndex, Reach
from scheduler_tui.model.run import RunFilter
from scheduler_tui.workspace.workspace import Workspace

# Raise it when words are made in another way.
_VERSION = 2
# Dots stay, since the parts of an address or a version are too short to tell much alone.
_SPACED = bytes(c if c > 127 or chr(c).isalnum() or chr(c) == "." else 32 for c in range(256))
_JOINT = re.compile(rb" (?<=([a-z]{2}) )([a-z]{2})")
_FOUR_DIGITS = re.compile(rb"(?=(\d\d)(\d\d))")
# Not those within four digits: most runs have them, and the digits' joint stands for them.
_TRIGRAM = re.compile(r"(?!\d{4}|(?<=\d)\d{3})(?=(.[^ ].))", re.ASCII)
_MOST_TRIGRAMS = 64
_IDS_CHECKED = 1000


def words_in(folded: bytes) -> set[bytes]:
    spaced = folded.translate(_SPACED)
    return {*spaced.split(), *(joint.encode() for joint in _joints(spaced))}


def trigrams(folded: bytes) -> list[str]:
    """Those that a run's words, with spaces around each, have if its output holds this text."""
    spaced = folded.translate(_SPACED)
    wanted = (*_joints(spaced), *_TRIGRAM.findall(spaced.decode()))
    return list(dict.fromkeys(wanted))[:_MOST_TRIGRAMS]


def _joints(spaced: bytes) -> list[str]:
    """They tell apart phrases of common words, and numbers, whose trigrams most logs have.

    Each packs two characters a side into one trigram.
    """
    pairs = {*_JOINT.findall(spaced), *_FOUR_DIGITS.findall(spaced)}
    return [(end + b"_\0" + start).decode("utf-16-le") for end, start in pairs]


@contextmanager
def consulted(ws: Workspace, folded: bytes) -> Iterator[tuple[int, Iterator[int]]]:
    """The id that the index reaches, and the runs up to it that may hold the text, newest first."""
    if not os.access(ws.spool.search_index, os.R_OK | os.W_OK):
        raise IndexUnusable("there is no index")
    with closing(ws.store.output.open_index(ws.spool.search_index)) as index:
        through = checked_reach(ws, index).through
        unread = sorted(index.unread(), reverse=True)
        yield through, merge(index.holding(trigrams(folded)), unread, reverse=True)


def checked_reach(ws: Workspace, index: OutputIndex) -> Reach:
    """A store that was put back to an earlier state gives its ids out again, to later runs."""
    reach = index.reach()
    if reach is None or reach.view != view_of(ws):
        raise IndexUnusable("the index is of another store")
    unread = index.unread()
    after = reach.through - len(unread) - _IDS_CHECKED
    ids = ws.store.runs.ids(RunFilter(after_id=after))
    newest = ws.store.runs.several(
        [id for id in ids if id <= reach.through and id not in unread][:1]
    )
    ends = [run.finished_at and run.finished_at.timestamp() <= reach.latest_end for run in newest]
    if not (all(ends) and (newest or after <= 0)):
        raise IndexUnusable("the index is of other runs")
    return reach


def view_of(ws: Workspace) -> str:
    """A server may show each person other runs."""
    person = ws.store.people.team_for(ws.actor).get(ws.actor) if ws.store.is_server else None
    return f"{_VERSION} {ws.store.info().uuid} {person and (person.name, person.environments)}"
