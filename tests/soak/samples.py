"""What the soak measures. A sample maps (what, unit) to a number."""

import sqlite3
from contextlib import closing, suppress

import psutil

# Who changed what is kept for good, so it is reported and not judged.
HISTORY = "history"
# One grows until its keeper is replaced, which takes hours here. So it is held to that size.
JOURNALS = "journals"


def of_processes(daemon, server):
    """Jobs, senders and indexers come and go, so they are only counted."""
    children = daemon.children()
    sample = {("the daemon's children", "processes"): len(children)}
    helpers = {
        "keeper": [child for child in children if _has_argument(child, "/keepers/")],
        "relay": [child for child in children if _has_argument(child, "executors.relay")],
    }
    for name, group in {"daemon": [daemon], **helpers, "serve": [server]}.items():
        with suppress(psutil.NoSuchProcess):
            sample |= {
                (name, "KiB of memory"): sum(each.memory_info().rss for each in group) >> 10,
                (name, "open files"): sum(each.num_fds() for each in group),
                (name, "threads"): sum(each.num_threads() for each in group),
            }
    return sample


def of_store(store):
    with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as database:

        def number(query):
            return database.execute(query).fetchone()[0]

        database.execute("BEGIN")
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        sample = {
            (HISTORY if name == "changes" else name, "rows"): number(f"SELECT count(*) FROM {name}")
            for (name,) in tables
        }
        whole = number("PRAGMA page_count") * number("PRAGMA page_size")
        history = number(
            "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name)"
            " WHERE tbl_name = 'changes'"
        )
    sizes = {path: size for path in store.parent.rglob("*") for size in _size(path)}
    journals = [sizes.pop(path) for path in list(sizes) if path.name == "journal"]
    beside = [size for path, size in sizes.items() if path != store]
    return sample | {
        (HISTORY, "KiB on disk"): history >> 10,
        ("the rest of the store", "KiB on disk"): (whole - history) >> 10,
        (JOURNALS, "KiB on disk"): sum(journals) >> 10,
        ("its folder", "KiB on disk"): sum(beside) >> 10,
        ("its folder", "files"): len(beside),
    }


def _has_argument(process, part):
    with suppress(psutil.Error):
        return any(part in word for word in process.cmdline())
    return False


def _size(path):
    """None, if pruning has just taken it."""
    with suppress(FileNotFoundError):
        yield path.lstat().st_size
