"""What Askama's templates use. They are compiled into the crate, and name its items directly."""

import re
from collections.abc import Iterator, Mapping

from fidelity.code.facts import MODULE, FileFacts
from fidelity.code.files import Listing
from fidelity.code.languages.base import Entry
from fidelity.code.roles import Role, is_test_path

_COMMENT = re.compile(r"\{#.{0,2000}?#\}", re.DOTALL)
_CODE = re.compile(r"\{[{%](.{1,400}?)[}%]\}", re.DOTALL)
_FILTER = re.compile(r"(?:(?<!\|)\||\bfilter\s)\s*(\w+)")
# A bare name in lower case is a field or a variable.
_ITEM = re.compile(r"(?<![\w.])(?:\w+(?:::\w+)+|[A-Z]\w*|\w+(?=\())|\.\w+")


def names_in(template: str) -> set[str]:
    """Dotted, as the code beside the template's struct would write them."""
    code = " ".join(_CODE.findall(_COMMENT.sub("", template)))
    paths = (path.removeprefix("self::").replace("::", ".") for path in _ITEM.findall(code))
    return {*paths, *(f"filters.{name}" for name in _FILTER.findall(code))}


def entries(files: Mapping[str, FileFacts], listing: Listing) -> Iterator[Entry]:
    """A template may be included by any other, so its names are sought in the whole crate."""
    crates = {
        path.rpartition("src/")[0]
        for path, facts in files.items()
        if not facts.test and any("template" in symbol.decorators for symbol in facts.symbols)
    }
    for crate in sorted(crates):
        names = {
            part
            for path, role in listing.roles.items()
            if path.startswith(crate) and not is_test_path(path)
            if role is Role.TEMPLATE or path.startswith(f"{crate}templates/")
            for name in names_in(listing.text(path))
            if not name.startswith(".")
            for part in name.split(".")
        }
        for path in (path for path in files if path.startswith(crate)):
            items = {s.name for s in files[path].symbols if s.parent == MODULE and not s.owner}
            yield from (Entry(path, name) for name in sorted(items & names))
