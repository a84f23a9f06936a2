"""Converts LaTeX to MathML, for the catalog and for lessons."""

import re
from html import unescape
from xml.etree.ElementTree import tostring

from glassnet.core.errors import InputError
from glassnet.core.i18n import _


def convert_to_mathml(latex: str, display: str = "block") -> str:
    from latex2mathml.converter import convert_to_element  # imported lazily: it loads a symbol table

    # Insert a thin space after function names, because the converter renders `\tanh a` without one.
    spaced_latex = re.sub(r"\\(sin|cos|tanh|log|exp) ", r"\g<0>\\, ", latex)
    try:
        root_element = convert_to_element(spaced_latex, display=display)
    except Exception:  # the converter's exceptions have no common base class
        raise InputError("", _("This LaTeX cannot be parsed: {latex}"), latex=latex) from None
    # Sanitize the tree: the converter's own serializer would pass `\text{<b>}` and `\href` through as markup.
    for element in root_element.iter():
        element.text = element.text and unescape(element.text)
        element.attrib = {k: unescape(v) for k, v in element.items() if k not in ("href", "style", "class")}
        if element.tag == "mi" and element.text == "~":  # the converter treats `\sim` as an identifier
            element.tag, element.text = "mo", "∼"
        if element.tag == "mi" and (element.text or "").startswith("\\"):
            raise InputError("", _("This LaTeX cannot be parsed: {latex}"), latex=element.text)
    return tostring(root_element, encoding="unicode", short_empty_elements=False)
