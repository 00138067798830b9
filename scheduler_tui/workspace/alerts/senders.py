"""Sends one message, to a URL or by local mail. The loop's own process never does this."""

import os
import re
import shutil
import subprocess
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

from scheduler_tui.errors import BadInput, SchedulerError
from scheduler_tui.model.alerts.rule import Rule
from scheduler_tui.model.data import Data
from scheduler_tui.model.fields.masks import MASK, mask_url
from scheduler_tui.model.spec import DEFAULT_ENVIRONMENT
from scheduler_tui.workspace.alerts.apprise_services import notify, service_for
from scheduler_tui.workspace.alerts.summaries import ref_in, tally_words
from scheduler_tui.workspace.network import trust_system_store

# Seconds that a target may stay silent.
PATIENCE = 10.0


def check_url(url: str) -> None:
    if service_for(url) is None and not is_web_url(url):
        shown = mask_url(url) if "://" in url else "that"
        raise BadInput(
            f"{shown} is not a URL that messages can go to; give an http(s) URL or"
            " one of Apprise's, such as ntfy://topic",
            field="url",
        )


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and parts.scheme in ("http", "https") and url.isprintable() and " " not in url


def send(rule: Rule, event: Data, reached: set[str]) -> str | None:
    """Returns why it failed, free of secrets, or None. `reached` is as for `notify`."""
    try:
        if rule.via == "mail":
            _mail(rule.target.split(","), event)
        elif service := service_for(rule.target):
            trust_system_store()
            title = _title(event)
            body = _body(event, max(100, service.body_maxlen - len(title) - 10))
            notify(service, event["kind"], title, body, reached)
        else:
            text = "\n".join((_title(event), _body(event)))
            request("POST", rule.target, event | {"title": _title(event), "text": text})
    except Exception as error:  # Each library has failures of its own.
        return failure_words(error, rule.target if rule.via == "url" else "")
    return None


def request(method: str, url: str, content: Data | None = None) -> None:
    import httpx

    from scheduler_tui.workspace.proxies import ProxyChooser

    trust_system_store()
    with (
        httpx.Client(transport=ProxyChooser(_certificates()), timeout=PATIENCE) as client,
        # Streamed, so that a reply is never read, however long it is.
        client.stream(method, url, json=content, follow_redirects=content is None) as reply,
    ):
        if not reply.is_success:
            moved = "; give the address that it leads to" if reply.is_redirect else ""
            raise SchedulerError(f"it answered {reply.status_code} {reply.reason_phrase}{moved}")


@cache
def _certificates() -> Any:
    """Loading them takes far longer than sending a message."""
    import httpx

    return httpx.create_ssl_context()


def failure_words(error: Exception, url: str) -> str:
    """Libraries quote a URL in pieces, so each piece that listings hide is hidden here too."""
    words = " ".join(str(error).split()) or type(error).__name__
    pieces = {piece for text in (url, unquote(url)) for piece in re.split(r"[/:@?&=#,]", text)}
    shown = re.split(r"[/:@]", mask_url(url))
    for piece in sorted(pieces, key=len, reverse=True):
        if piece and piece not in shown:
            words = re.sub(rf"(?<![A-Za-z0-9]){re.escape(piece)}(?![A-Za-z0-9])", MASK, words)
            words = words.replace(piece, MASK) if len(piece) >= 8 else words
    return words[:500]


def find_sendmail() -> str | None:
    return shutil.which("sendmail", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/lib")


def _title(event: Data) -> str:
    subject = f"{ref_in(event)}: " if event["schedule"] else ""
    what = event["kind"].replace("_", " ")
    if summary := event.get("summary"):
        what = f"{summary['count']:,} events: {tally_words(summary['kinds'])}"
    test = " (a test)" if event.get("test") else ""
    title = f"[scheduler on {event['host']}] {subject}{what}{test}"
    return "".join(each if each.isprintable() else " " for each in title)


def _body(event: Data, room: int | None = None) -> str:
    """Where there is little room, the output loses its start: the end says what went wrong."""
    body = f"{event['message']}\nAt {event['at'][:19].removesuffix('Z')}Z"
    if event.get("environment") not in (None, DEFAULT_ENVIRONMENT):
        # A loop that sees only its own environments cannot know that the name is shared.
        body += f" in {event['environment']}"
    if event["run"]:
        body += f"; `scheduler logs {event['run']}` has its output"
    output = event["output"].rstrip()
    if room is not None:
        output = output[max(0, len(output) + len(body) + 2 - room) :]
    return (f"{body}\n\n{output}" if output else body)[:room]


def _mail(addresses: list[str], event: Data) -> None:
    from email.message import EmailMessage
    from email.policy import default

    program = find_sendmail()
    if program is None:
        raise SchedulerError("there is no sendmail program; install one, or use a mailto:// URL")
    message = EmailMessage(default.clone(max_line_length=998))
    message["To"] = ", ".join(addresses)
    # An encoded word in a name would be decoded, line breaks and all.
    message["Subject"] = _title(event).replace("=?", "= ?")
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(_body(event))
    done = subprocess.run(
        [program, "-i", "--", *addresses],
        input=message.as_bytes(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=PATIENCE,
    )
    if done.returncode:
        said = done.stdout.decode(errors="replace")
        raise SchedulerError(f"sendmail ended with code {done.returncode}: {said}")
