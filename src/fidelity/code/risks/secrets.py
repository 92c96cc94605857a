"""Tells a credential from the many harmless strings that are named after one."""

import re

ISSUED = (
    r"AKIA[0-9A-Z]{16}|gh[pousr]_\w{36}|github_pat_\w{40}|xox[abp]-\d[\w-]{20}|[sr]k_live_\w{20}"
    r"|sk-(?:proj-|ant-)[\w-]{40}|sk-[A-Za-z0-9]{32}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[A-Za-z0-9+/]{40}"
)
"""Credentials that their issuer's prefix gives away."""

_NAME = re.compile(r"(?:pass(?:wd|word|phrase)|pwd|secret|token|(?:api|secret|private)key)$")
_NOT_A_VALUE = re.compile(r"[^!-~]|^[/.#<\[{]|://|[$%{][{(s]|\*\*\*")
_PLACEHOLDER = re.compile(r"(?i)example|your|xxxx|placeholder|dummy|redacted")
_WORDS_ONLY = re.compile(r"[A-Za-z_.:@/-]+")
_SIGNING_NAME = re.compile(r"secret(?:key)?$")


def is_issued(value: str) -> bool:
    return bool(re.search(ISSUED, value)) and not _PLACEHOLDER.search(value)


def is_secret(name: str, value: str) -> bool:
    """Whether giving this literal to a variable of this name writes a credential into the code."""
    name = re.sub(r"[^a-z]", "", name.lower())
    if not _NAME.search(name) or len(value) < 6 or _NOT_A_VALUE.search(value):
        return False
    if _SIGNING_NAME.search(name):
        # A signing key that is left at "your-secret-key" is as public as any other.
        return not name.endswith(re.sub(r"[^a-z0-9]", "", value.lower())) and not value.isupper()
    # Words alone are nearly always a label, a storage key or an error code.
    return not _WORDS_ONLY.fullmatch(value) and not _PLACEHOLDER.search(value)
