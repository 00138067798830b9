"""Options that several commands share, as data."""

from typing import Literal, NamedTuple


class Flag(NamedTuple):
    """`name` is spelt with `_`. A switch has no `value`; a pair also has a `--no-` form."""

    name: str
    value: str | None
    help: str
    kind: Literal["one", "many", "pair"] = "one"
    section: str = "Options"
    short: str | None = None

    @property
    def spellings(self) -> list[str]:
        long = self.name.replace("_", "-")
        if self.kind == "pair":
            return [f"--{long}/--no-{long}"]
        return [f"--{long}", self.short] if self.short else [f"--{long}"]


COMMON = "Common options"

STORE = Flag("store", "FILE|URL", "Use this store instead of the usual one.", section=COMMON)
REPORT = (Flag("json", None, "Print JSON.", section=COMMON),)
LISTING = (
    *REPORT,
    Flag("csv", None, "Print CSV.", section=COMMON),
    Flag("limit", "N", "Show at most this many; 0 shows all.", section=COMMON, short="-n"),
)
CHANGE = (
    *REPORT,
    Flag("change_ref", "TICKET", "A ticket or change number, kept in the history.", section=COMMON),
    Flag("reason", "TEXT", "Why you do this, kept in the history.", section=COMMON),
)
CONFIRM = (Flag("yes", None, "Do not ask first.", section=COMMON, short="-y"),)
