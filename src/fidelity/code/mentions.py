"""Code that is started or used from files that are not parsed: scripts, pages, templates."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from fidelity.code.facts import FileFacts
from fidelity.code.files import Listing
from fidelity.code.languages.base import Entry
from fidelity.code.roles import Role, is_test_path

_SOURCE_PATH = re.compile(r"(?<![\w./@-])([\w./@-]+\.(?:py|[cm]?[jt]sx?|vue))\b(?::(\w+))?")
_TEMPLATE_CODE = re.compile(
    r"\{[{%].{1,400}?[}%]\}|<%.{1,400}?%>|\$\{[^}]{1,400}\}|\bon\w+=\"[^\"]*"
    # Angular's bindings and blocks, and Alpine's attributes.
    r"|(?:[)\]]|\*ng\w+|\s(?:x-|[@:])[\w:.-]{1,40})=\"[^\"]*|@(?:if|for|switch|let)\b[^{\n]*",
    re.DOTALL,
)
_TEXT_TEMPLATE = re.compile(r"templates/.*\.(?:txt|xml|svg)$")
_NAME = re.compile(r"[A-Za-z_]\w*")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_PAGE_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PAGE_CODE = re.compile(
    r"<script.*?(?:</script|\Z)|<(?!a )[^<>]{0,500}\.[cm]?[jt]sx?\b"
    r"|\{[{%][^}]{0,400}|^[ \t]*+script\(.*?$",
    re.DOTALL | re.MULTILINE,
)
_TRIAL_PAGE = re.compile(r"^(?!.*(?:templates|views)/)(?:.*/)?(?:debug|test)(?:[-_][\w-]+)?\.html$")
_OWN_SETTINGS = re.compile(r"(?:^|/)fidelity\.toml$")
_START = re.compile(r"""\bstart\s*=\s*("{3}.*?"{3}|'{3}.*?'{3}|[^\n]*)""", re.DOTALL)
_YAML_BRIEF = re.compile(r"^(?:deliverables|features):", re.MULTILINE)
_DESCRIPTION = re.compile(
    r"^( *)- description:.*(?:\n\1   .*)*|^( *)description:.*(?:\n\2 .*)*", re.MULTILINE
)
# These list files without running them.
_ONLY_LISTS = re.compile(
    r"(?:^|/)(?:\.(?!github/|gitlab|circleci/|husky/|mcp\.json)"
    r"|[jt]sconfig|coverage|specs?/|openspec/|docs?/|.*\.egg-info/)"
    r"|^reports?/(?!.*templates/).*\.(?:html|json|xml)$|(?:report|results?|baseline|pyproject|setup"
    r"|ruff|mypy|tox)[\w.-]*\.(?:json|xml|toml|cfg|ini|ya?ml)$"
)


def launchers(listing: Listing) -> list[str]:
    """The text files that can start code."""
    roles = (Role.CONFIG, Role.SCRIPT, Role.TEMPLATE, Role.OTHER_CODE)
    return [
        path
        for path in listing.with_role(*roles)
        if not _ONLY_LISTS.search(path) and not is_a_trial(path)
    ]


def is_a_trial(path: str) -> bool:
    """What a test loads, or a page that a developer made to try something, is not in use."""
    return is_test_path(path) or bool(_TRIAL_PAGE.search(path))


def uncommented(listing: Listing, launcher: str) -> str:
    """A launcher's text without what starts nothing, such as a comment."""
    if listing.roles[launcher] is Role.OTHER_CODE:
        return listing.text(launcher)
    if listing.roles[launcher] is Role.TEMPLATE:
        # A page loads what its tags and scripts name; its text only talks about files.
        return "\n".join(_PAGE_CODE.findall(_PAGE_COMMENT.sub("", listing.text(launcher))))
    text = _COMMENT.sub("", listing.text(launcher))
    if _OWN_SETTINGS.search(launcher):
        return "\n".join(_START.findall(text))  # Its other settings only list files.
    # A task must not bring its own file into use by naming it.
    return _DESCRIPTION.sub("", text) if _YAML_BRIEF.search(text) else text


def mentioned_entries(listing: Listing, files: Mapping[str, FileFacts]) -> Iterator[Entry]:
    """Source files that a script, manifest, container file or page names by path."""
    by_name = defaultdict(list)
    for path, facts in files.items():
        if not facts.test:
            by_name[posixpath.basename(path)].append(path)
    for launcher in launchers(listing):
        # What a page or an unparsed program loads, it can also call.
        calls = listing.roles[launcher] in (Role.TEMPLATE, Role.OTHER_CODE)
        for mention, name in set(_SOURCE_PATH.findall(uncommented(listing, launcher))):
            tail = re.sub(r"^(?:\.{0,2}/)+", "", mention)
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(launcher), tail))
            same_name = by_name.get(posixpath.basename(tail), [])
            matches = [
                p for p in same_name if f"/{p}".endswith(f"/{tail}") or tail.endswith(f"/{p}")
            ]
            for path in [beside] if beside in same_name else matches:
                yield Entry(path)
                if calls:
                    yield Entry(path, "*")
                elif name:
                    yield Entry(path, name)


def template_names(listing: Listing) -> set[str]:
    """Every name in the code of a template, which may be a method that it calls."""
    names: set[str] = set()
    for path in [*listing.with_role(Role.TEMPLATE), *filter(_TEXT_TEMPLATE.search, listing.roles)]:
        names.update(_NAME.findall(" ".join(_TEMPLATE_CODE.findall(listing.text(path)))))
    return names
