import fcntl

import pytest

from scheduler_tui.keeper.journal import (
    Exited,
    Journal,
    JournalTooNewError,
    Started,
    journal_names,
)

VERSION_1 = b"""\
{"kind":"journal","at":1.0,"version":1,"pid":40}
{"kind":"start","at":2.0,"attempt":7}
{"kind":"process","at":2.5,"attempt":7,"pid":41,"process_start":"9@boot"}
{"kind":"closed","at":3.0}
{"kind":"exit","at":4.0,"attempt":7,"signal":15,"output_bytes":3,"result":"{}","timed_out":true}
"""
ENTRIES = [
    Started(7, 2.5, 41, "9@boot"),
    Exited(7, 4.0, signal=15, timed_out=True, result="{}", output_bytes=3),
]


def journal_of(folder, content):
    (folder / "k").mkdir(exist_ok=True)
    (folder / "k" / "journal").write_bytes(content)
    return Journal(folder, "k")


def test_version_1_is_read(tmp_path):
    journal = journal_of(tmp_path, VERSION_1)
    assert journal.read() == ENTRIES
    assert (journal.read(), journal.closed, journal.size) == ([], True, len(VERSION_1))


def test_a_journal_that_grows_a_byte_at_a_time_gives_each_entry_once(tmp_path):
    journal, entries = Journal(tmp_path, "k"), []
    for size in range(len(VERSION_1) + 1):
        journal_of(tmp_path, VERSION_1[:size])
        entries += journal.read()
    assert entries == [Started(7, 2.0, None, None), *ENTRIES]


def test_rubbish_and_unknown_kinds_and_fields_are_passed_over(tmp_path):
    noise = b'\0\0\0\n\xff\n[]\n{}\n{"kind":"exit"}\n{"kind":"later"}\n'
    content = noise + VERSION_1.replace(b'"attempt"', b'"later":1,"attempt"')
    assert journal_of(tmp_path, content).read() == ENTRIES


def test_a_later_version_is_refused_every_time(tmp_path):
    journal = journal_of(tmp_path, VERSION_1.replace(b'"version":1', b'"version":2'))
    for _ in range(2):
        with pytest.raises(JournalTooNewError):
            journal.read()


def test_a_removed_journal_is_empty_and_dead(tmp_path):
    journal = journal_of(tmp_path, VERSION_1)
    (tmp_path / "stray").touch()
    assert journal_names(tmp_path) == ["k"]
    journal.remove()
    journal.remove()
    journal.request_stop(7)
    assert (journal.read(), journal.keeper_alive()) == ([], False)
    assert journal_names(tmp_path) == journal_names(tmp_path / "missing") == []


def test_one_probe_does_not_take_another_for_the_keeper(tmp_path):
    journal = journal_of(tmp_path, b"")
    with open(tmp_path / "k" / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        assert not journal.keeper_alive()
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert journal.keeper_alive()
