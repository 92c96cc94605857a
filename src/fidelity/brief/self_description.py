"""What a project says of itself where it has no plan: its README, metadata and commits."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from fidelity.brief.entries import Entry, beneath, entry_of
from fidelity.brief.outline import Kind, Node
from fidelity.brief.prose import listed
from fidelity.brief.sentences import request_entries
from fidelity.model import limits
from fidelity.model.errors import BriefError, GitError
from fidelity.system.git import git

_FEATURES = re.compile(
    r"\b(?:features|capabilities|functionality|highlights|what it does|what you can do"
    r"|functional requirements|funcionalidades|características|fonctionnalités|funktionen"
    r"|возможности)\b|功能|特性|機能|特徴|기능",
    re.I,
)
_NOT_YET = re.compile(
    r"\b(?:planned|future|upcoming|roadmap|coming|to ?do|missing|unsupported|not|non)\b"
    r"|计划|规划|未来|予定|今後",
    re.I,
)
_DESCRIBED_IN = (("project",), ("tool", "poetry"), ("package",), ())
_FEATURE_COMMIT = re.compile(r"^([0-9a-f]{40,64}) feat(?:\([^()]*\))?!?: *(\S.*)", re.I | re.M)


def readme_entries(parent: Node, context: tuple[str, ...] = ()) -> Iterator[Entry]:
    for at, node in enumerate(parent.children):
        is_label = node.kind is Kind.PARAGRAPH and len(node.text.split()) <= 3
        # The opening heading is the project's name, which may well be "todo".
        is_name = node.kind is Kind.SECTION and node.level == 1 and not context and not at
        is_future = _NOT_YET.search(node.text) and not is_name
        if (node.kind is not Kind.SECTION and not is_label) or is_future:
            continue
        # The title may hold the word too, and everything lies under the title.
        is_title = node.level == 1 and len(node.text.split()) > 2
        if is_title or not _FEATURES.search(node.text):
            yield from readme_entries(node, beneath(context, node))
        elif is_label:
            yield from listed(_list_after(parent, at), context, demands=False)
        else:
            yield from _features(node, beneath(context, node))


def _list_after(parent: Node, at: int) -> Node:
    end = at + 1
    while end < len(parent.children) and parent.children[end].kind is Kind.ITEM:
        end += 1
    return Node(Kind.SECTION, parent.line, children=parent.children[at + 1 : end])


def _features(section: Node, context: tuple[str, ...]) -> Iterator[Entry]:
    own = [node for node in section.children if node.kind is not Kind.SECTION]
    yield from listed(Node(Kind.SECTION, section.line, children=own), context, demands=False)
    for node in section.children:
        if node.kind is Kind.SECTION and node.parts.description and not _NOT_YET.search(node.text):
            inner = list(_features(node, beneath(context, node)))
            yield from inner or [entry_of(node, context, node.descendants())]


def metadata_entries(path: str, text: str) -> list[Entry]:
    """The description in a package.json, composer.json, pyproject.toml or Cargo.toml."""
    try:
        manifest = json.loads(text) if path.endswith(".json") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BriefError(f"it cannot be parsed: {error}", path=path) from error
    for place in _DESCRIBED_IN:
        value = manifest
        for key in (*place, "description"):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str):
            field = re.search(r"description\"?\s*[:=]", text)
            entries = request_entries(value.encode(errors="replace").decode())
            for entry in entries:
                entry.line = text.count("\n", 0, field.start() if field else 0) + 1
            return entries
    return []


def commit_entries(root: Path) -> list[Entry]:
    """The subjects of `feat:` commits, oldest first, keyed by their commits."""
    # Unlike `git log`, rev-list takes no format, notes or signature setting from the repository.
    options = ["--encoding=UTF-8", "--format=%H %s", f"--max-count={limits.BRIEF_COMMITS}"]
    folder = [] if (root / ".git").exists() else ["."]
    try:
        log = git(root, "rev-list", "--no-merges", "--reverse", *options, "HEAD", "--", *folder)
    except GitError:
        return []
    commits: dict[str, str] = {}
    for commit, subject in _FEATURE_COMMIT.findall(log.decode(errors="replace")):
        commits.setdefault(re.sub(r" \(#\d+\)$", "", " ".join(subject.split())), commit)
    return [Entry(description=text, line=1, key=commit[:8]) for text, commit in commits.items()]
