import pytest
from export_cases import COMPLETE, rule_of
from markdown_it import MarkdownIt

from tallyrule.exports.card import card_of
from tallyrule.exports.stamp import stamp
from tallyrule.rule.terms import Raw

RULES = {name: case.rule for name, case in COMPLETE.items()}
RULES["markup"] = rule_of(
    "signature", [Raw("`a``", 1)], 0, classes=("[a](b) ~~c~~", "*d* | &lt; #")
)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_renders_as_the_text_of_the_card(rule):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(rule.export("markdown"))
    inlines = [token.children for token in tokens if token.type == "inline"]
    shown = ["".join(part.content for part in parts) for parts in inlines]

    card = card_of(rule)
    expected = [card.title, card.decision]
    for section in card.sections:
        expected.append(section.heading)
        expected += [f"{line.mark.replace('-', '−')} {line.text}" for line in section.lines]
    expected += [
        *card.notes,
        *(cell for table in card.tables for row in table.rows for cell in row),
    ]
    expected += [remark.text for remark in card.fit]
    assert shown == [text.strip() for text in (*expected, stamp(rule))]
    kinds = {part.type for parts in inlines for part in parts}
    assert kinds <= {"text", "code_inline", "strong_open", "strong_close"}


def test_dollar_signs_do_not_start_mathematics():
    assert "\\$5-\\$9" in rule_of("signature", [], 0, classes=("a", "$5-$9")).export("markdown")
