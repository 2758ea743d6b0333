"""A rule as text that a person can read and type. docs/text-rules.md gives the grammar.

`tokens` cuts lines up, `values`, `items` and `declarations` read them, `meaning` settles what
the items say of their columns, `outcomes` what a total means, and `parser` builds the Rule.
Nothing is ever executed.
"""

from tallyrule.rule.text.parser import is_rule_text, parse
from tallyrule.rule.text.writer import write

__all__ = ["is_rule_text", "parse", "write"]
