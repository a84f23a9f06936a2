"""Parses a lesson's Markdown, validates its fixed section structure and renders it as HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..catalog.mathml import convert_to_mathml
from ..catalog.source_extractor import highlight_source
from . import embeds
from .config import LessonConfig, wrap_field_errors

SECTION_NAMES = "question", "prediction", "experiment", "explanation", "challenge"
FIGURE_PATTERN = re.compile(r"\{\{(\w+)\}\}")
CHECKBOX_PATTERN = re.compile(r"\[([ xX])\] +")


@dataclass
class PredictionChoice:
    html: str
    is_correct: bool
    feedback: str  # feedback shown after the experiment to students who selected this choice


@dataclass
class Section:
    heading: str
    html: str


@dataclass
class References:
    """The presets, embeds and figures that a text refers to.

    A translation must have the same references in the same order.
    """

    presets: list[str] = field(default_factory=list)
    embeds: list[str] = field(default_factory=list)
    figures: set[str] = field(default_factory=set)


@dataclass
class LessonText:
    title: str
    summary: str
    sections: dict[str, Section]
    choices: list[PredictionChoice]
    references: References


def parse_lesson_text(source: str, config: LessonConfig) -> LessonText:
    references = References(figures=set(FIGURE_PATTERN.findall(source)))
    for name in sorted(references.figures - config.figures.keys()):
        raise InputError("{{" + name + "}}", _("Add this figure to lesson.toml, or correct its name."))
    source = FIGURE_PATTERN.sub(lambda match: config.figures[match[1]].text, source)

    def render_html(nodes: Sequence[SyntaxTreeNode]) -> str:
        parts = []
        for node in nodes:
            with wrap_field_errors(f"line {node.map[0] + 1}" if node.map else ""):
                env = {"config": config, "references": references}
                parts.append(MARKDOWN.renderer.render(node.to_tokens(), MARKDOWN.options, env))
        return "".join(parts)

    introduction, *parts = _split_sections(SyntaxTreeNode(MARKDOWN.parse(source)).children)
    blocks_by_section = dict(zip(SECTION_NAMES, parts, strict=True))
    choices = [
        PredictionChoice(render_html(item.children[:1]), is_correct, render_html(item.children[1:]))
        for item, is_correct in _parse_choices(blocks_by_section["prediction"].pop())
    ]
    sections = {}
    for section_name, (heading, *body) in blocks_by_section.items():
        previous_preset_count = len(references.presets)
        sections[section_name] = Section(render_html(heading.children), render_html(body))
        if section_name == "experiment" and len(references.presets) == previous_preset_count:
            raise InputError(section_name, _("Add a button that runs a preset: [Run it](preset:NAME)."))
    return LessonText(
        _extract_plain_text(introduction[0]),
        _extract_plain_text(introduction[1]),
        sections,
        choices,
        references,
    )


def _split_sections(blocks: Sequence[SyntaxTreeNode]) -> list[list[SyntaxTreeNode]]:
    """Split `blocks` into the title with its summary, followed by each section with its heading."""
    parts: list[list[SyntaxTreeNode]] = [[]]
    for block in blocks:
        if block.tag == "h2":
            parts.append([])
        parts[-1].append(block)
    if [block.tag for block in parts[0]] != ["h1", "p"]:
        raise InputError("title", _("Begin with a line “# Title”, and then one summary paragraph."))
    if len(parts) != 1 + len(SECTION_NAMES):
        error_message = _("Write five sections, each under a “## Heading”: {names}. There are {count}.")
        raise InputError("sections", error_message, names=", ".join(SECTION_NAMES), count=len(parts) - 1)
    return parts


def _parse_choices(block: SyntaxTreeNode) -> list[tuple[SyntaxTreeNode, bool]]:
    """Return each list item with its checkbox removed, and whether it was checked."""
    items, checked_flags = block.children if block.type == "bullet_list" else [], []
    for item in items:
        text_token = next((node.token for node in item.walk() if node.type == "text"), None)
        if text_token and (checkbox := CHECKBOX_PATTERN.match(text_token.content)):
            text_token.content = text_token.content[checkbox.end() :]
            checked_flags.append(checkbox[1] != " ")
    if len(items) < 2 or len(checked_flags) != len(items) or sum(checked_flags) != 1:
        raise InputError(
            "prediction", _("End with a list of choices: “- [x] …” once, and “- [ ] …” for the others.")
        )
    return list(zip(items, checked_flags, strict=True))


def _extract_plain_text(block: SyntaxTreeNode) -> str:
    leaves = (node for node in block.walk() if not node.children and node.token)
    return "".join(" " if leaf.type == "softbreak" else leaf.content for leaf in leaves)


def _render_link_open(self: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render a link to `preset:NAME` as a button."""
    scheme, _colon, name = str(tokens[index].attrs["href"]).partition(":")
    if scheme != "preset":
        return self.renderToken(tokens, index, options, env)
    if name not in env["config"].presets:
        raise InputError(
            "",
            _("Unknown name {name}. Choose one of {names}."),
            name=name,
            names=", ".join(env["config"].presets),
        )
    env["references"].presets.append(name)
    next(token for token in tokens[index:] if token.type == "link_close").tag = "button"
    return f'<button type="button" class="experiment" data-preset="{name}">'


def _render_embed(self: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render Markdown image syntax as a `source:` or `formula:` embed.

    Other URLs are rejected, because pages load nothing from other hosts.
    """
    url = str(tokens[index].attrs["src"])
    scheme, _colon, name = url.partition(":")
    env["references"].embeds.append(url)
    if scheme == "formula":
        mathml = "".join(map(convert_to_mathml, embeds.get_catalog_entry(name).formula))
        return f'<span class="display-math">{mathml}</span>'
    if scheme == "source":
        return _render_code_listing(embeds.get_embedded_source(name), tokens[index].content or name)
    raise InputError("", _("An image must be source:NAME or formula:NAME."))


def _render_code_listing(source: str, caption: str) -> str:
    """Render `source` as highlighted HTML.

    It uses only inline elements, because the listing is inside a paragraph.
    """
    indents = (len(line) - len(line.lstrip()) for line in source.splitlines())
    lines = zip(indents, highlight_source(source).splitlines(), strict=False)
    code = "".join(f'<span class="line" style="--indent: {indent}ch">{line}</span>' for indent, line in lines)
    caption_html = f'<span class="caption">{escape(caption)}</span>'
    return f'<span class="listing">{caption_html}<code tabindex="0">{code}</code></span>'


def _render_math(self: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    if token.type == "math_inline":
        math_html = convert_to_mathml(token.content, display="inline")
        return f'<span class="inline">{math_html}{_pop_leading_punctuation(tokens, index + 1)}</span>'
    return f'<span class="display-math">{convert_to_mathml(token.content.strip())}</span>'


def _pop_leading_punctuation(tokens: Sequence[Token], index: int) -> str:
    """Remove and return the punctuation that starts `tokens[index]`, so that it cannot wrap away from the
    preceding formula.
    """
    if index == len(tokens) or tokens[index].type != "text":
        return ""
    text = tokens[index].content
    tokens[index].content = text.lstrip(",.:;?!)，。：；？！、）")
    return text.removesuffix(tokens[index].content)


def create_markdown_parser(**math_options: Any) -> MarkdownIt:
    """Create a parser for CommonMark with tables and formulas, which escapes raw HTML."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, **math_options)
    for rule in "math_inline", "math_inline_double", "math_block":
        parser.add_render_rule(rule, _render_math)
    return parser


MARKDOWN = create_markdown_parser()
MARKDOWN.add_render_rule("link_open", _render_link_open)
MARKDOWN.add_render_rule("image", _render_embed)
