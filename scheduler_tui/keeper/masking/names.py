"""Which of a job's variables are secret."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

# A shorter value, such as a port or `true`, would turn up by chance and spoil the output.
SHORTEST = 6

_ENDINGS = ("PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "SSHPASS")
_KEYS = ("KEY", "APIKEY", "ACCESSKEY", "AUTHKEY", "PRIVATEKEY", "SECRETKEY")
# As the last word, these say where a secret is, or what it is called.
_PLACES = ("FILE", "PATH", "DIR", "COMMAND", "CMD", "NAME")


def looks_secret(name: str) -> bool:
    """By whole words, so not KEYBOARD, MONKEY or TOKENIZER."""
    spaced = "".join(
        f" {letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(" " + name, name, strict=False)
    )
    words = "".join(each if each.isalpha() else " " for each in spaced.upper()).split()
    if not words or words[-1] in _PLACES:
        return False
    if any(word.endswith(_ENDINGS) for word in words):
        return True
    is_key = any(word in _KEYS for word in words) and words[-1] != "ID" and "PUBLIC" not in words
    return is_key or (len(words) > 1 and words[-1] in ("PASS", "PWD"))


def secrets_among(
    variables: dict[str, str], secret: "Collection[str]", not_secret: "Collection[str]"
) -> list[tuple[str, str]]:
    return [
        (name, value)
        for name, value in variables.items()
        if name in secret or (name not in not_secret and looks_secret(name))
    ]
