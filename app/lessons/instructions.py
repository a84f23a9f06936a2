"""Renders an assignment's instructions, which are Markdown with formulas, as HTML that is safe to insert."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from .markdown import create_markdown_parser

MAX_FORMULA_LENGTH = 2000
MAX_TABLE_CELL_COUNT = 5000
TABLE_DELIMITER_PATTERN = re.compile(r"[-|:>\s]+")
# Macros are rejected because their expansion can grow exponentially.
MACRO_PATTERN = re.compile(r"\\((re)?new(command|environment)|def(?![a-zA-Z]))")
SAFE_URL_PATTERN = re.compile(r"https?://|mailto:|/", re.IGNORECASE)


@lru_cache(maxsize=128)
def render_instructions(source: str) -> str:
    """Raise `InputError` for a formula that cannot be rendered."""
    _check_table_size(source)
    tokens = PARSER.parse(source)
    for token in (token for block in tokens for token in (block, *(block.children or ()))):
        if token.type.startswith("heading"):
            token.tag = "h3"  # the assignment's title is an h2
        elif token.type.startswith("math"):
            _check_formula(token.content)
        elif "style" in token.attrs:  # a table column's alignment; the CSP blocks inline styles
            token.attrs = {"class": str(token.attrs["style"]).replace("text-align:", "align-")}
    try:
        html: str = PARSER.renderer.render(tokens, PARSER.options, {})
    except InputError as error:
        raise InputError("instructions", error.template, **error.values) from None
    except RecursionError:
        raise InputError("instructions", _("A formula is nested too deeply. Split it.")) from None
    return html


def _check_table_size(source: str) -> None:
    """The parser pads short rows, so a short source can have as many cells as columns times lines."""
    lines = re.split("[\r\n]+", source)
    delimiter_rows = filter(TABLE_DELIMITER_PATTERN.fullmatch, lines)
    if max((row.count("|") for row in delimiter_rows), default=0) * len(lines) > MAX_TABLE_CELL_COUNT:
        raise InputError("instructions", _("The instructions are too long to display. Shorten them."))


def _check_formula(latex: str) -> None:
    if len(latex) > MAX_FORMULA_LENGTH:
        error_message = _("A formula has {count} characters; the limit is {max}. Split it.")
        raise InputError("instructions", error_message, count=len(latex), max=MAX_FORMULA_LENGTH)
    if macro := MACRO_PATTERN.search(latex):
        error_message = _("A formula cannot define macros with {command}. Write the formula out.")
        raise InputError("instructions", error_message, command=macro[0])


def _render_link_open(self: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Open links in a new tab, so that following one does not leave the student's run."""
    tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
    return self.renderToken(tokens, index, options, env)


# As in Pandoc, "$5 and $10" is not a formula. An image is rendered as a link, and link references are off
# because each use repeats its URL.
PARSER = create_markdown_parser(allow_space=False, allow_digits=False).disable(["image", "reference"])
PARSER.validateLink = lambda url: bool(SAFE_URL_PATTERN.match(url))  # type: ignore[method-assign]
PARSER.add_render_rule("link_open", _render_link_open)
