"""Reads the examples and links in the README and in docs/."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_FENCED = re.compile(r"^ *```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file_name(self):
        """A file names itself in a comment on its first line."""
        named = re.match(r"# ([\w-]+\.\w+)\n", self.text)
        return named[1] if named else None


def blocks_of(page):
    found = _FENCED.findall(page.read_text(encoding="utf-8"))
    return [Block(language, textwrap.dedent(text)) for language, text in found]


def mentions_in(page):
    """The `scheduler ...` in its sentences and tables, which may have parts left out."""
    spans = _prose_of(page).split("`")[1::2]
    return [span.split()[1:] for span in spans if span.startswith("scheduler ")]


def links_in(page):
    """The file and the anchor of each link or picture that stays in the project."""
    for address in re.findall(r"\]\((?!https?:)([^)]+)\)", _prose_of(page)):
        path, _, anchor = address.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    """Its headings, as GitHub spells them in an address."""
    headings = re.findall(r"^#+ (.*)", _prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def _prose_of(page):
    return _FENCED.sub("", page.read_text(encoding="utf-8"))


def calls_in(shell_text):
    """The arguments of each line that calls `scheduler`, up to a pipe or a redirection."""
    for line in shell_text.replace("\\\n", " ").splitlines():
        words = shlex.split(line.removeprefix("$ "), comments=True)
        while words and re.match(r"\w+=", words[0]):
            del words[0]
        if words[:1] == ["scheduler"]:
            ends = (at for at, word in enumerate(words) if re.fullmatch(r"[|&<>;]+", word))
            yield words[1 : next(ends, None)]
