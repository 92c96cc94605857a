"""Security rules for Go."""

from fidelity.code.risks.rule import Hazard, Rule
from fidelity.code.risks.strings import holds_a_value, string_rules

_STRING = "[(interpreted_string_literal) (raw_string_literal)]"
_BINDINGS = f"""
(const_spec name: (_) @name value: (expression_list . {_STRING} @at .))
(var_spec name: (_) @name value: (expression_list . {_STRING} @at .))
(short_var_declaration left: (_) @name right: (expression_list . {_STRING} @at .))
(assignment_statement left: (_) @name right: (expression_list . {_STRING} @at .))
(keyed_element key: (_) @name value: (literal_element {_STRING} @at))
(var_spec name: (_) @name value: (expression_list . (type_conversion_expression {_STRING} @at) .))
"""

RULES = (
    *string_rules(_STRING, _BINDINGS),
    Rule(
        Hazard.SHELL,
        r"exec\.Command",
        """
        (call_expression function: (_) @at (#match? @at "^exec[.]Command(Context)?$")
          arguments: (argument_list (_) @shell . (_) @flag . (_) @value)
          (#match? @shell "^.(/.*/)?(ba|z)?sh.$") (#match? @flag "^.-c.$"))
        """,
        holds_a_value,
    ),
    Rule(
        Hazard.HTML,
        r"template\.HTML\(",
        """
        (call_expression function: (_) @at (#eq? @at "template.HTML")
          arguments: (argument_list . (_) @value))
        """,
        holds_a_value,
    ),
    Rule(
        Hazard.TLS,
        r"InsecureSkipVerify",
        """
        (keyed_element key: (_) @at (#eq? @at "InsecureSkipVerify") value: (literal_element (true)))
        (assignment_statement left: (_) @at (#match? @at "[.]InsecureSkipVerify$")
          right: (expression_list (true)))
        """,
    ),
    Rule(
        Hazard.WEAK_HASH,
        r"md5\.|sha1\.",
        '(call_expression function: (_) @at (#match? @at "^(md5|sha1)[.](New|Sum)$"))',
    ),
    Rule(
        Hazard.WEAK_CIPHER,
        r"des\.New|rc4\.New",
        '(call_expression function: (_) @at (#match? @at "^(des|rc4)[.]New[A-Za-z]*Cipher$"))',
    ),
)
