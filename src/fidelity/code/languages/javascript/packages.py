"""The packages of a project: which one a file is in, and what each depends on."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from fidelity.code.files import Listing
from fidelity.code.manifests import Manifest, table
from fidelity.code.roles import folders_above

GLOBAL_SCOPE = "globalThis"
"""The `package` of a script that is not a module, and so shares its top-level names."""

_LOCAL = re.compile(r"(?:file|link|portal):(.+)")
_FRAMEWORK_CONFIG = re.compile(r"(?:^|/)(next|nuxt|astro|svelte)\.config\.\w+$")


class Package(Struct, frozen=True):
    folder: str
    document: Mapping[str, Any] = {}
    """Its package.json; empty if it has none."""
    needs: frozenset[str] = frozenset()

    def path(self, relative: str) -> str:
        return join(self.folder, relative)

    def relative(self, path: str) -> str:
        return path[len(self.folder) + 1 :] if self.folder else path

    def uses(self, *starts: str) -> bool:
        """Whether it depends on one of these packages, or on any in a `@scope/`."""
        scopes = tuple(start for start in starts if start.endswith("/"))
        return any(name in starts or name.startswith(scopes) for name in self.needs)


class Packages:
    def __init__(self, listing: Listing, manifests: Sequence[Manifest]) -> None:
        self.by_folder = {"": Package("")}
        self.by_name: dict[str, Package] = {}
        for manifest in manifests:
            needs = frozenset(manifest.dependencies)
            package = Package(manifest.folder, manifest.document, needs)
            self.by_folder[manifest.folder] = package
            if manifest.name:
                self.by_name.setdefault(manifest.name, package)
        for manifest in manifests:
            for name, source in table(manifest.document, "dependencies").items():
                local = _LOCAL.fullmatch(str(source))
                if local and (there := self.by_folder.get(join(manifest.folder, local[1]))):
                    self.by_name.setdefault(name, there)
        # In a monorepo the framework may be installed at the root, and only configured here.
        for path in listing.roles:
            if ".config." in path and (match := _FRAMEWORK_CONFIG.search(path)):
                folder = posixpath.dirname(path)
                known = self.by_folder.get(folder, Package(folder))
                self.by_folder[folder] = Package(folder, known.document, known.needs | {match[1]})

    def of(self, path: str) -> Package:
        return next(self.by_folder[f] for f in folders_above(path) if f in self.by_folder)


def join(folder: str, relative: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, relative.lstrip("/")))
    return "" if path == "." else path


def targets(value: object) -> Iterator[str]:
    """Every path in a value of `exports`, `imports` or `bin`, under whatever conditions."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from targets(inner)


def mapped(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """Where a table such as `paths` or `exports` sends a specifier; the longest pattern first."""
    found = []
    for pattern in sorted(patterns, key=lambda key: (key != specifier, -key.find("*"))):
        start, star, end = pattern.partition("*")
        if specifier == pattern or (
            star and specifier.startswith(start) and specifier.endswith(end)
        ):
            middle = specifier[len(start) : len(specifier) - len(end)]
            found += [target.replace("*", middle) for target in targets(patterns[pattern])]
    return found
