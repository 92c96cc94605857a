"""Methods that other packages call through an interface, which Go code never declares."""

import re
from collections.abc import Collection

from fidelity.code.draft import Draft

_COMMON = re.compile(
    r"(?:Go)?String|Error|Unwrap|Is|As|Cause|Format|(?:Un)?[Mm]arshal\w*|Gob\w+code|IsZero"
    r"|Scan|Value|TableName|Gorm\w+|(?:Before|After)(?:Create|Save|Update|Delete|Find|Query)"
    r"|ServeHTTP|RoundTrip|Header|WriteHeader(?:Now)?|WriteString|Flush|Hijack|Bind|Render"
    r"|Read(?:At|From|Dir)?|Write(?:At|To)?|Seek|Close|Open|Stat|Len|Less|Swap|Push|Pop"
    r"|Set|Type|LogValue|Printf|Timeout|Temporary|GRPCStatus|Valid(?:ate)?|Describe|Collect"
)
_BY_IMPORT = {
    "bubble": "Init Update View FilterValue Title Description Height Spacing ShortHelp FullHelp",
    "log/slog": "Enabled Handle WithAttrs WithGroup",
    "logrus": "Levels Fire",
    "zapcore": "Sync With Check Enabled",
    "gorm.io/gorm/logger": "LogMode Info Warn Trace",
    "gorm.io/gorm": "Name Initialize",
    "pgx": "TraceQueryStart TraceQueryEnd",
    "golang-jwt": "GetExpirationTime GetIssuedAt GetNotBefore GetIssuer GetSubject GetAudience",
    "sarama": "Setup Cleanup ConsumeClaim",
    "asynq": "ProcessTask",
    "robfig/cron": "Run Next",
    "alecthomas/kong": "Run",
    "controller-runtime": "Reconcile Default ValidateCreate ValidateUpdate ValidateDelete",
    "ebiten": "Update Draw Layout",
    "fyne.io": "CreateRenderer Layout MinSize Objects Refresh Destroy Tapped Color Font Icon Size",
    "go/ast": "Visit",
    "oauth2": "Token",
    "entgo.io": "Fields Edges Indexes Mixin Hooks Annotations",
}
# The signature of a gRPC, Connect, Twirp or GraphQL handler, whose caller is generated code.
_GENERATED_CALLER = re.compile(
    r"\*(?:\w*(?:pb|proto|v\d\w*)\.\w+Req(?:uest)?\b|connect\.Request|emptypb\.)|_\w{1,200}Server\b"
    r"|RequestObject\b|\*\w+Resolver\)"
)
_OWN_PACKAGE = re.compile(r"/(?:internal|pkg|domain|ports?|interfaces)(?:/|$)")


class Hooks:
    def __init__(self, draft: Draft, open_types: Collection[str]) -> None:
        """Any exported method of the `open_types` may be called from outside."""
        modules = " ".join(entry.module for entry in draft.imports)
        listed = [names for library, names in _BY_IMPORT.items() if library in modules]
        self.names = frozenset(" ".join(listed).split())
        self.open_types = open_types
        # Wails binds every exported method of the app for the front end.
        self.all_open = any(name in modules for name in ("wailsapp", "net/rpc", "go.temporal.io"))

    def holds(self, owner: str, name: str, signature: str) -> bool:
        return name[:1].isupper() and bool(
            self.all_open
            or name in self.names
            or owner in self.open_types
            or owner.endswith(("Activities", "Hook"))
            or _COMMON.fullmatch(name)
            or _GENERATED_CALLER.search(signature)
        )


def is_foreign(draft: Draft, type_name: str) -> bool:
    """Whether a type may belong to another project. One file cannot tell for certain."""
    package = type_name.rpartition(".")[0]
    modules = [entry.module for entry in draft.imports if package and entry.alias == package]
    return any(not _OWN_PACKAGE.search(module) for module in modules)
