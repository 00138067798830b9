"""The checkout that files lie in: its name, which no clone changes, and where the hosts have it."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from scheduler_tui.errors import BadInput
from scheduler_tui.formats.files.flow_file import git


class Checkout:
    """The git repository that holds the paths, or else the nearest folder that holds them all."""

    def __init__(self, paths: Sequence[str], on_hosts: str | None, name: str | None) -> None:
        if on_hosts is not None and not os.path.isabs(on_hosts):
            raise BadInput("must be a full path, such as /srv/app", field="checkout")
        folders = [each if os.path.isdir(each) else os.path.dirname(each) for each in paths]
        common = Path(os.path.commonpath(folders) if folders else os.sep)
        top = next(
            (each for each in (common, *common.parents) if os.path.exists(each / ".git")), None
        )
        self._in_git = top is not None
        self._top = str(top or common)
        self._on_hosts = on_hosts
        self._given_name = name

    def on_hosts(self, folder: str) -> str:
        return self._below(self._on_hosts, folder) if self._on_hosts else folder

    def name_of(self, folder: str) -> str:
        """What the sources of the folder's files begin with."""
        if self._name:
            return self._below(self._name, folder) + "/"
        return os.path.basename(self.on_hosts(folder)) + "/"

    def _below(self, start: str, folder: str) -> str:
        return os.path.normpath(os.path.join(start, os.path.relpath(folder, self._top)))

    @cached_property
    def _name(self) -> str | None:
        if self._given_name or not self._in_git:
            return self._given_name
        origin = (git(self._top, "config", "--get", "remote.origin.url") or "").strip()
        named = re.search(r"([\w.-]+?)(?:/?\.git)?[/.]*$", origin)
        return named[1] if named else os.path.basename(self._top)
