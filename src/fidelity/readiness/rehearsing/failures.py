"""Says what kind of failure a command's output shows, and what to do about it."""

import re

from fidelity.evidence.causes import plain
from fidelity.model.readiness.rehearsal import Failure, Kind, Stage
from fidelity.system.process import Finished

_UNREACHABLE = (
    r"ENOTFOUND|EAI_AGAIN|ENETUNREACH|Name or service not known|Network is unreachable"
    r"|Temporary failure in name resolution|Failed to fetch font|from Google Fonts|ENOTCACHED"
)
_OF_AN_INSTALL = (
    (
        Kind.LOCKFILE,
        r"package-lock\.json .*in sync|ERR_PNPM_(?:OUTDATED_LOCKFILE|LOCKFILE_CONFIG_MISMATCH)"
        r"|lockfile.* needs to be updated|lockfile would have been modified|lockfile had changes"
        r"|pyproject\.toml changed significantly|Your Pipfile\.lock|Pipfile\.lock .*out of date",
    ),
    (
        Kind.RUNTIME_VERSION,
        r"error code EBADENGINE|ERR_PNPM_UNSUPPORTED_ENGINE|engine \"node\" is incompatible"
        r"|requires a different Python|No interpreter found|Python version .* is not supported"
        r"|Aborting deploy",  # Pipenv's last words, where it has not blamed the lockfile.
    ),
    (Kind.NEEDS_NETWORK, f"{_UNREACHABLE}|E(?:SOCKET)?TIMEDOUT|ECONN(?:RESET|REFUSED)"),
    (
        Kind.DEPENDENCY,
        r"No matching (?:version|distribution)|404 Not Found|unable to resolve|could not resolve"
        r"|conflicting dependencies|No solution found|Failed (?:to build|building)|Couldn't find",
    ),
)
# The first that matches holds, so causes come before what follows from them.
_OF_THE_APP = (
    (
        Kind.INSTALL_SCRIPT,
        r"Could not locate the bindings file|Cannot find module '[^']*\.node'|binaries\.prisma\.sh"
        r"|@prisma/client did not initialize|Cannot find module '\.prisma/|installing the \"sharp\""
        r"|'\"?@prisma/client\"?' has no exported member",
    ),
    (Kind.TYPE_ERROR, r"error TS\d+|^Type error: "),
    (Kind.PORT, r"EADDRINUSE|[Aa]ddress already in use|listen EACCES|ERR_SOCKET_BAD_PORT"),
    (
        Kind.MISSING_FILE,
        r"Cannot find module '[./]|Could not resolve (?:entry module )?[\"'](?:[./]|index)"
        r"|Can't resolve '(?:\.|@/)|(?:[Ff]ailed to resolve import) \"[./]|can't open file",
    ),
    (
        Kind.MISSING_MODULE,
        r"No module named|Cannot find (?:module|package) '|[Ff]ailed to resolve import"
        r"|Can't resolve '|^(?:/bin/)?sh: .*not found$",
    ),
    (
        Kind.SYNTAX_ERROR,
        r"^\s*(?:Syntax|Indentation)Error|is not defined in ES module scope|ERR_REQUIRE_ESM",
    ),
    (
        Kind.MISSING_ENVIRONMENT,
        r"KeyError: '[A-Z][A-Z\d_]+'|\b[A-Z]+_[A-Z\d_]+\W* (?:\w+ ){0,3}(?:is required|not set"
        r"|not found|must be (?:set|defined)|must not be empty|is missing)|validation errors? for "
        r"\w*(?:Settings|Config)|(?i:(?:missing|invalid|set the \w+) env(?:ironment)? var"
        r"|environment variables? .{0,40}(?:not |missing|required)|Config validation error)"
        r"|`uri` parameter to `openUri\(\)` must be a string|Missing API key",
    ),
    (
        Kind.NEEDS_SERVICE,
        r"ECONNREFUSED|[Cc]onnection refused|ServerSelection(?:Timeout)?Error|querySrv E\w+"
        r"|Can't reach database server|could not translate host name|Connect call failed"
        r"|connection to server (?:at|on) .*failed|Can't connect to (?:local )?(?:MySQL )?server"
        r"|Sequelize(?:Connection|HostNot)\w*Error|buffering timed out|MongoNetworkError",
    ),
    (Kind.NEEDS_NETWORK, _UNREACHABLE),
    (Kind.MISSING_FILE, r"ENOENT: no such file|FileNotFoundError"),
    (Kind.RUNTIME_VERSION, r"Node\.js version .* is required|requires Node\.js"),
    (Kind.SERVER_CONFIGURATION, r"\[emerg\]"),
)
_OTHERWISE = {
    Stage.INSTALL: Kind.DEPENDENCY,
    Stage.BUILD: Kind.BUILD_SCRIPT,
    Stage.BOOT: Kind.CRASH,
    Stage.PROBE: Kind.SERVER_ERROR,
}
REMEDIES = {
    Kind.DEPENDENCY: "Correct the package's name or version, or the conflict between versions.",
    Kind.BASE_IMAGE: "Correct the image's name or tag after FROM, or log in to its registry.",
    Kind.LOCKFILE: "Run the package manager's install, and commit the lockfile.",
    Kind.RUNTIME_VERSION: "Put the version of Node.js or Python that the app asks for on PATH.",
    Kind.INSTALL_SCRIPT: "A package's install script needs the network or a compiler. It had no "
    "network here, so the app may well work elsewhere.",
    Kind.BUILD_SCRIPT: "Run the build yourself, and correct what it reports.",
    Kind.TYPE_ERROR: "Correct the type error.",
    Kind.SYNTAX_ERROR: "Correct the code, or the module system that it is loaded with.",
    Kind.MISSING_FILE: "Add the file, or correct the path that names it.",
    Kind.MISSING_MODULE: "Declare the package in the manifest.",
    Kind.MISSING_ENVIRONMENT: "Give the key a value in .env, or a usable one in .env.example.",
    Kind.NO_START: "Add a start script.",
    Kind.PORT: "Listen on the port that PORT gives.",
    Kind.NEEDS_SERVICE: "A rehearsal has no database or other service. To be rehearsed, the app "
    "must start without one.",
    Kind.NEEDS_NETWORK: "Only the install has a network. It needs to reach the registry, and the "
    "rest must do without.",
    Kind.SERVER_CONFIGURATION: "Correct the configuration until `nginx -t` accepts it.",
    Kind.CRASH: "Start the app yourself, and correct what it reports.",
    Kind.TIMEOUT: "Run the command yourself to see what it waits for.",
    Kind.SERVER_ERROR: "Request the path yourself, and correct what the server logs.",
    Kind.BROKEN_PAGE: "Open the built page, and correct what the browser's console reports.",
}


class StageFailedError(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.problem)
        self.failure = failure


def failure(stage: Stage, kind: Kind, problem: str, output: str = "") -> Failure:
    return Failure(stage=stage, kind=kind, problem=problem, remedy=REMEDIES[kind], output=output)


def classify(stage: Stage, what: str, output: str, otherwise: Kind | None = None) -> Failure:
    """`what` says what happened. The line that shows why is put after it."""
    text = plain(output)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    # A warning may name a thing that was not the cause.
    lines = [line[:1000] for line in lines if not re.match(r"(?i)(?:npm )?warn", line)]
    for kind, pattern in _OF_AN_INSTALL if stage is Stage.INSTALL else _OF_THE_APP:
        if telling := next(filter(re.compile(pattern).search, lines), None):
            return failure(stage, kind, f"{what}: {telling}", text)
    errors = [line for line in lines if re.match(r"(?i)\S{0,60}(?:error|exception)\b.*\w", line)]
    # Python ends with the cause, and Node.js begins with it.
    said = errors[-1:] if "Traceback (most" in text else errors[:1]
    problem = ": ".join([what, *(said or lines[-1:])])
    return failure(stage, otherwise or _OTHERWISE[stage], problem, text)


def insist(stage: Stage, command: str, finished: Finished) -> None:
    """Raises StageFailedError unless it succeeded."""
    if finished.status is None:
        problem = f"`{command}` did not end in time"
        raise StageFailedError(failure(stage, Kind.TIMEOUT, problem, plain(finished.output)))
    if finished.status:
        raise StageFailedError(classify(stage, f"`{command}` failed", finished.output))
