"""Security rules for Rust."""

from fidelity.code.risks.rule import Hazard, Rule
from fidelity.code.risks.strings import holds_a_value, string_rules

_STRING = "[(string_literal) (raw_string_literal)]"
_OWNED = f"[{_STRING} @at (call_expression function: (field_expression value: {_STRING} @at))]"
_BINDINGS = f"""
(let_declaration pattern: (identifier) @name value: {_OWNED})
(const_item name: (_) @name value: {_STRING} @at)
(static_item name: (_) @name value: {_STRING} @at)
(field_initializer field: (_) @name value: {_OWNED})
"""

RULES = (
    *string_rules(_STRING, _BINDINGS),
    Rule(
        Hazard.SHELL,
        r'"-c"',
        r"""
        (call_expression
          function: (field_expression value: (_) @shell field: (_) @at (#eq? @at "arg"))
          (#match? @shell "Command::new[(].(/.*/)?(ba|z)?sh.[)]\\s*[.]arg[(].-c.[)]$")
          arguments: (arguments . (_) @value))
        (call_expression
          function: (field_expression value: (_) @shell field: (_) @at (#eq? @at "args"))
          (#match? @shell "Command::new[(].(/.*/)?(ba|z)?sh.[)]$")
          arguments: (arguments [(array_expression . (_) @flag . (_) @value)
            (reference_expression (array_expression . (_) @flag . (_) @value))])
          (#match? @flag "^.-c.$"))
        """,
        holds_a_value,
    ),
    Rule(
        Hazard.TLS,
        r"danger_accept_invalid_",
        """
        (call_expression function: (field_expression field: (_) @at)
          (#match? @at "^danger_accept_invalid_(certs|hostnames)$")
          arguments: (arguments (boolean_literal "true")))
        """,
    ),
    Rule(
        Hazard.WEAK_HASH,
        r"md5::|Md5::|Sha1::",
        """
        (call_expression function: (scoped_identifier) @at
          (#match? @at "(^|::)(md5::compute|(Md5|Sha1)::(new|digest))$"))
        """,
    ),
)
