"""Security rules for JavaScript and TypeScript, in nodes that all three grammars have."""

from fidelity.code.risks.rule import Hazard, Match, Rule
from fidelity.code.risks.strings import holds_a_value, is_built, string_rules

_STRING = "[(string) (template_string)]"
_BINDINGS = f"""
(variable_declarator name: (identifier) @name value: {_STRING} @at)
(assignment_expression left: (_) @name right: {_STRING} @at)
(pair key: (_) @name value: {_STRING} @at)
(binary_expression left: (member_expression) @name operator: ["||" "??"] right: {_STRING} @at)
"""


def _is_built_command(match: Match) -> bool:
    # Databases and regular expressions have an `exec` too.
    file = match["at"]
    while file.parent:
        file = file.parent
    return is_built(match) and b"child_process" in (file.text or b"")


RULES = (
    *string_rules(_STRING, _BINDINGS),
    Rule(
        Hazard.EVAL,
        r"eval\(|new Function\(",
        """
        (call_expression function: (identifier) @at (#eq? @at "eval")
          arguments: (arguments . (_) @value))
        (new_expression constructor: (identifier) @at (#eq? @at "Function")
          arguments: (arguments (_) @value .))
        """,
        holds_a_value,
    ),
    Rule(
        Hazard.SHELL,
        r"exec(?:Sync|Async)?\(",
        r"""
        (call_expression function: [(identifier) (member_expression)] @at
          (#match? @at "^((cp|child_process|childProcess)[.])?exec(Sync|Async)?$")
          arguments: (arguments . (_) @value))
        """,
        _is_built_command,
    ),
    Rule(
        Hazard.HTML,
        r"erHTML|AdjacentHTML|__html|document\.write",
        """
        (assignment_expression left: (member_expression property: (_) @at)
          (#any-of? @at "innerHTML" "outerHTML") right: (_) @value)
        (augmented_assignment_expression left: (member_expression property: (_) @at)
          (#any-of? @at "innerHTML" "outerHTML") right: (_) @value)
        (pair key: (_) @at (#eq? @at "__html") value: (_) @value)
        (call_expression function: (member_expression) @at
          (#match? @at "[.]insertAdjacentHTML$|^document[.]write(ln)?$")
          arguments: (arguments (_) @value .))
        """,
        holds_a_value,
    ),
    Rule(
        Hazard.TLS,
        r"rejectUnauthorized|NODE_TLS_REJECT_UNAUTHORIZED",
        """
        (pair key: (_) @at (#match? @at "^.?rejectUnauthorized.?$") value: (false))
        (assignment_expression left: (_) @at (#match? @at "NODE_TLS_REJECT_UNAUTHORIZED")
          right: (_) @value (#match? @value "^.?0.?$"))
        """,
    ),
    Rule(
        Hazard.WEAK_HASH,
        r"createHash\(",
        """
        (call_expression function: (_) @name (#match? @name "(^|[.])createHash$")
          arguments: (arguments . (string) @at (#match? @at "(?i)^.(md5|sha-?1).$")))
        """,
    ),
    Rule(
        Hazard.WEAK_CIPHER,
        r"createCipheriv\(",
        """
        (call_expression function: (_) @name (#match? @name "(^|[.])createCipheriv$")
          arguments: (arguments . (string) @at (#match? @at "(?i)^.(des|rc[24])|-ecb.$")))
        """,
    ),
)
