"""An assignment's instructions become HTML that runs nothing and loads nothing."""

from html.parser import HTMLParser

import pytest

from glassnet.app.lessons.instructions import render_instructions
from glassnet.core.errors import InputError


def parse_elements(source):
    """Return the attributes of each rendered element, by tag."""
    elements, parser = {}, HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.update({tag: dict(attributes)})
    parser.feed(render_instructions(source))
    return elements


def test_formulas_tables_and_links_are_rendered():
    elements = parse_elements("# Task\n\nSet $\\eta$, see [this](/lessons).\n\n| a |\n|--:|\n| $$x^2$$ |")
    assert elements.keys() >= {"h3", "math", "msup", "table"}
    assert (elements["a"]["href"], elements["td"]) == ("/lessons", {"class": "align-right"})


def test_prices_are_not_formulas():
    assert render_instructions("From $5 to $10.") == "<p>From $5 to $10.</p>\n"


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![](https://example.com/a.png)",
        "[a](javascript:alert(1))",
        "[a](data:image/png;base64,AAAA)",
        "[a](preset:first)",
        r"$\text{<script>}$",
        r"$\href{javascript:alert(1)}{a}$",
        r"$\style{background:url(//example.com)}{a}$",
    ],
)
def test_markup_stays_inert(source):
    elements = parse_elements(source)
    assert elements.keys().isdisjoint({"script", "img", "button"})
    for attributes in elements.values():
        assert attributes.keys().isdisjoint({"src", "style", "onerror"})
        assert attributes.get("href", "https:").startswith("https:")


@pytest.mark.parametrize(
    "source",
    [
        r"$\def\a{\a\a}\a$",
        r"$\newcommand{\a}{\a\a}\a$",
        f"${'x+' * 1000}x$",
        f"${'{' * 990}x{'}' * 990}$",
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "|\n" * 250 + "\n") * 10,
    ],
    ids=["def", "newcommand", "long formula", "deep formula", "sparse tables"],
)
def test_expensive_source_is_rejected(source):
    with pytest.raises(InputError, match=r"^instructions"):
        render_instructions(source)
