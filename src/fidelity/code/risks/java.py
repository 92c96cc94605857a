"""Security rules for Java."""

from fidelity.code.risks.rule import Hazard, Rule
from fidelity.code.risks.strings import holds_a_value, is_built, string_rules

_STRING = "(string_literal)"
_BINDINGS = f"""
(variable_declarator name: (_) @name value: {_STRING} @at)
(assignment_expression left: (_) @name right: {_STRING} @at)
"""

RULES = (
    *string_rules(_STRING, _BINDINGS),
    Rule(
        Hazard.SHELL,
        r"\.exec\(",
        """
        (method_invocation object: (_) @runtime (#match? @runtime "getRuntime[(][)]$|^runtime$")
          name: (_) @at (#eq? @at "exec") arguments: (argument_list . (_) @value))
        """,
        is_built,
    ),
    Rule(
        Hazard.SHELL,
        r"new ProcessBuilder\(",
        """
        (object_creation_expression type: (_) @at (#eq? @at "ProcessBuilder")
          arguments: (argument_list . (_) @shell . (_) @flag . (_) @value)
          (#match? @shell "^.(/.*/)?(ba|z)?sh.$") (#match? @flag "^.-c.$"))
        """,
        holds_a_value,
    ),
    Rule(
        Hazard.TLS,
        r"checkServerTrusted|HostnameVerifier",
        r"""
        (method_declaration name: (_) @at (#eq? @at "checkServerTrusted")
          body: (block) @body (#match? @body "^[{]\\s*(//.*\\s*)?[}]$"))
        (field_access object: (_) @at (#eq? @at "NoopHostnameVerifier"))
        (method_invocation name: (_) @at (#match? @at "[hH]ostnameVerifier$")
          arguments: (argument_list (lambda_expression body: (true))))
        """,
    ),
    Rule(
        Hazard.WEAK_HASH,
        r"MessageDigest\.getInstance",
        """
        (method_invocation object: (_) @class (#match? @class "(^|[.])MessageDigest$")
          arguments: (argument_list . (string_literal) @at (#match? @at "(?i)^.(md5|sha-?1).$")))
        """,
    ),
    Rule(
        Hazard.WEAK_CIPHER,
        r"Cipher\.getInstance",
        """
        (method_invocation object: (_) @class (#match? @class "(^|[.])Cipher$")
          arguments: (argument_list . (string_literal) @at)
          (#match? @at "(?i)^.(DES|RC[24]|AES/ECB|AES.$)"))
        """,
    ),
    Rule(
        Hazard.DESERIALIZATION,
        r"new ObjectInputStream\(",
        '(object_creation_expression type: (_) @at (#eq? @at "ObjectInputStream"))',
    ),
)
