"""Hides the secrets in URLs, before they are shown or stored."""

import re

MASK = "***"
# In other schemes the place of the host holds a token, or a topic that is as good as one.
_WITH_HOST = re.compile(
    r"((?:http|json|form|xml|mailto)s?://)([^/?#]*@)?"
    r"((?:[\w.-]*|\[[\da-f:]+\])(?::\d+)?)(?=[/?#]|$)(.*)",
    re.I | re.S,
)


def mask_credentials(text: str) -> str:
    if "://" not in text:
        return text
    # What stands before an ssh host is only a login's name.
    text = re.sub(r"(?<=://)(?!(?<=\bssh://)[^/\s:]+@)[^/\s]+@", MASK + "@", text)
    return re.sub(r"(?i)([?&]\w{0,9}password=)[^&\s'\"]+", rf"\1{MASK}", text)


def mask_url(url: str) -> str:
    """Any part of a notification URL but its scheme and host may be a secret."""
    if match := _WITH_HOST.fullmatch(url):
        scheme, user, host, rest = match.groups()
        # An @ further on may end a password that holds a slash.
        if user or "@" not in rest:
            return (
                f"{scheme}{MASK + '@' if user else ''}{host}{'/' + MASK if rest.strip('/') else ''}"
            )
    scheme = re.match(r"\w{1,20}://", url)
    return (scheme[0] if scheme else "") + MASK
