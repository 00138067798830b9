"""Reads a flow's file, and what git knows of it."""

import os
import subprocess
from dataclasses import replace
from datetime import UTC, datetime

from scheduler_tui.formats.files.input_files import file_label, read_file
from scheduler_tui.formats.files.tables import parse_table
from scheduler_tui.model.fields.locations import located
from scheduler_tui.model.flows.checks.document import clean_document
from scheduler_tui.workspace.flows.deploys import FlowFile


def read_flow_file(path: str) -> FlowFile:
    folder = os.path.dirname(os.path.abspath(path))
    return parse_flow(read_file(path), file_label(path), folder)


def parse_flow(text: str, label: str, folder: str) -> FlowFile:
    source = text.replace("\r\n", "\n")
    with located(label):
        written = parse_table(source)
    document = clean_document(written, label)
    return FlowFile(path=label, folder=folder, document=document, source=source)


def with_commit(file: FlowFile, path: str) -> FlowFile:
    """Takes the message, author and date of the file's last commit, if it is still as committed."""
    name = os.path.basename(path)
    commit = git(file.folder, "log", "-1", "--format=%at%n%an%n%s", "--", name)
    if not commit or git(file.folder, "status", "--porcelain", "--", name) != "":
        return file
    seconds, author, message = commit.split("\n", 2)
    at = datetime.fromtimestamp(int(seconds), UTC)
    return replace(file, message=message.strip(), author=author, at=at)


def git(folder: str, *arguments: str) -> str | None:
    """None where there is no git, or no repository."""
    command = ["git", "--literal-pathspecs", "-c", "log.showSignature=false", "-C", folder]
    try:
        done = subprocess.run([*command, *arguments], capture_output=True, check=True, timeout=20)
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")
