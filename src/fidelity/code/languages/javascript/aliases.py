"""The aliases that tsconfig, jsconfig and bundlers' settings give to a project's folders."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fidelity.code.files import Listing
from fidelity.code.languages.javascript.packages import Packages, join, targets
from fidelity.code.manifests import rows, table, whole_characters
from fidelity.code.roles import folders_above

_BUNDLER_CONFIG = re.compile(
    r"(?:^|/)\.?(?:[\w.]*vite|vitest|webpack|rollup|rspack|craco|vue|nuxt|svelte|astro|babel)"
    r"(?:\.[\w.]+)?\.[cm]?[jt]s$"
)
_QUOTE = r"""["'`]"""
_ALIAS = re.compile(
    rf"(?:find:\s*{_QUOTE}(?P<find>[^'\"`\n]+){_QUOTE},\s*replacement"
    rf"|(?<![\w@~$#/.-]){_QUOTE}?(?P<key>[\w@~$#][\w@/.-]*+){_QUOTE}?)\s*:\s*"
    rf"(?:[\w. ]++\(\s*(?:[\w.]++(?:\(\))?,\s*)?|(?!))*+{_QUOTE}(?P<target>[\w./-]+){_QUOTE}"
    rf"(?P<more>(?:,\s*{_QUOTE}[\w./-]+{_QUOTE}(?=\s*[,)]))*)"
)
_ALIAS_BLOCK = re.compile(r"""(?:\balias"?\s*[:=]|"_moduleAliases":)\s*(?:\{[^{}]*|\[[^\[\]]*)""")
_OWN_FOLDER = re.compile(r"\$\{(?:__dirname|import\.meta\.dirname)\}")
_TSCONFIGS = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json", "tsconfig.app.json")
_IMPORT_MAPS = ("deno.json", "deno.jsonc", "import_map.json")


class Aliases(NamedTuple):
    paths: dict[str, list[str]]
    """Patterns as in tsconfig's `paths`, with targets from the project's root."""
    bases: list[str]
    """Folders in which a bare name is looked up."""


class AliasFinder:
    def __init__(self, listing: Listing, packages: Packages) -> None:
        self._listing = listing
        self._packages = packages
        self._documents: dict[str, Mapping[str, Any]] = {}
        self._known: dict[str, Aliases] = {}
        self._settings: dict[str, list[str]] = defaultdict(list)
        for path in listing.roles:
            is_json = path.endswith((*_TSCONFIGS, *_IMPORT_MAPS, ".babelrc", "package.json"))
            if is_json or _BUNDLER_CONFIG.search(path):
                self._settings[posixpath.dirname(path)].append(path)

    def above(self, path: str) -> Iterator[Aliases]:
        """The aliases of each folder that holds `path`, nearest first."""
        for folder in folders_above(path):
            if folder in self._settings:
                if folder not in self._known:
                    self._known[folder] = self._read_folder(folder)
                yield self._known[folder]

    def all(self) -> dict[str, Aliases]:
        return {folder: next(self.above(posixpath.join(folder, "_"))) for folder in self._settings}

    def _read_folder(self, folder: str) -> Aliases:
        found = Aliases(defaultdict(list), [])
        for path in self._settings[folder]:
            if path.endswith(_IMPORT_MAPS):
                self._read_import_map(path, found)
                continue
            if not path.endswith(_TSCONFIGS):
                self._read_bundler(path, found)
                continue
            references = rows(self._document(path), "references")
            listed = targets([table(r).get("path") for r in references])
            beside = [join(folder, name) for name in listed if name.endswith(".json")]
            for config in [path, *beside]:
                self._read_tsconfig(config, found)
        return found

    def _read_bundler(self, path: str, found: Aliases) -> None:
        for block in _ALIAS_BLOCK.findall(_OWN_FOLDER.sub(".", self._listing.text(path))):
            for match in _ALIAS.finditer(block):
                name = (match["find"] or match["key"]).rstrip("/$")
                parts = [match["target"], *re.findall(r"[\w./-]+", match["more"])]
                target = join(posixpath.dirname(path), "/".join(parts))
                if "(" in match[0] or match["target"].startswith((".", "/", "src")):
                    found.paths[name].append(target)
                    found.paths[f"{name}/*"].append(posixpath.join(target, "*"))

    def _read_import_map(self, path: str, found: Aliases) -> None:
        """A name that ends in a slash stands for a folder."""
        for name, target in table(self._document(path), "imports").items():
            if isinstance(target, str) and target.startswith("."):
                rest = "*" if name.endswith("/") else ""
                found.paths[name + rest].append(join(posixpath.dirname(path), target + rest))

    def _read_tsconfig(self, path: str, found: Aliases) -> None:
        """An option is relative to the file that gives it, and `paths` to `baseUrl` if any."""
        lineage = [
            (posixpath.dirname(config), table(self._document(config), "compilerOptions"))
            for config in self._lineage(path, set())
        ]
        bases = [join(f, o["baseUrl"]) for f, o in lineage if isinstance(o.get("baseUrl"), str)]
        found.bases.extend(bases[:1])
        for folder, options in [pair for pair in lineage if "paths" in pair[1]][:1]:
            for pattern, listed in table(options, "paths").items():
                found.paths[pattern] += [
                    join(posixpath.dirname(path), target.removeprefix("${configDir}"))
                    if target.startswith("${configDir}")
                    else join(bases[0] if bases else folder, target)
                    for target in targets(listed)
                ]

    def _lineage(self, path: str, seen: set[str]) -> Iterator[str]:
        """A config and those that it extends, the one that prevails first."""
        path = path if path in self._listing.roles else f"{path}.json"
        if path in seen or path not in self._listing.roles:
            return
        seen.add(path)
        yield path
        for parent in reversed(list(targets(self._document(path).get("extends")))):
            if parent.startswith("."):
                yield from self._lineage(join(posixpath.dirname(path), parent), seen)
            for name, package in self._packages.by_name.items():
                if f"{parent}/".startswith(f"{name}/"):
                    yield from self._lineage(package.path(parent[len(name) :] or "tsconfig"), seen)

    def _document(self, path: str) -> Mapping[str, Any]:
        if path not in self._documents:
            text = self._listing.text(path)
            matters = re.search(r"paths|baseUrl|extends|references|imports", text)
            self._documents[path] = table(parse_json(text) if matters else None)
        return self._documents[path]


def parse_json(text: str) -> object:
    """These files may have comments. json5 reads those, but is a hundred times slower."""
    text = whole_characters(text)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        import json5

        # Lines of comment make up most of a generated tsconfig.
        try:
            return json5.loads(re.sub(r"(?m)^[ \t]*//.*", "", text))
        except (ValueError, RecursionError):
            return None
