"""Searches the source of a page's template, for the panels and controls that it declares."""

import re
from functools import cache
from pathlib import Path

TEMPLATES_DIRECTORY = Path(__file__).parents[1] / "templates"
PANEL_ID_PATTERN = r'class="panel[^"]*" id="([\w-]+)"'


def find_in_templates(page_name: str, pattern: str) -> list[str]:
    """Return the matches of `pattern` in the template of `page_name` and in the templates that it
    includes.
    """
    return re.findall(pattern, _read_with_includes(f"{page_name}.html"))


@cache
def _read_with_includes(template: str) -> str:
    source = (TEMPLATES_DIRECTORY / template).read_text("utf-8")
    included_templates = re.findall(r'{% [^%]*"([\w/-]+\.html)"', source)
    return source + "".join(map(_read_with_includes, included_templates))
