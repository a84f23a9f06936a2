"""Extracts a definition's source code for display: its mathematics and the helpers that it calls.

The lines come from the modules that actually run. Members that serve only menus or shape inference are
omitted.
"""

import ast
import sys
from functools import cache
from inspect import getsource
from typing import NamedTuple

from glassnet.core.definition import Definition

HIDDEN_NAMES = {
    "label",
    "group",
    "formula",
    "compute_output_shape",
    "describe_parameters",
    "count_multiply_adds",
    "_",
}


class Snippet(NamedTuple):
    """The source of a function, field or constant, with its AST node and module name."""

    text: str
    node: ast.stmt
    module: str

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, ast.FunctionDef)


def extract_source(variant: type[Definition]) -> str:
    members = _list_displayed_members(variant)
    helpers = _find_helpers(members)
    class_snippet = _extract_top_level(variant.__module__)[variant.__name__]
    body = [_join_snippets(members, select_functions=False), _join_snippets(members, select_functions=True)]
    class_source = "\n\n".join(filter(None, [_extract_class_header(class_snippet), *body]))
    helper_function_sources = [snippet.text for snippet in helpers if snippet.is_function]
    return (
        "\n\n\n".join(
            filter(
                None,
                [_join_snippets(helpers, select_functions=False), class_source, *helper_function_sources],
            )
        )
        + "\n"
    )


def highlight_source(source: str) -> str:
    from pygments import highlight  # imported lazily, on first use
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    return highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))


def _list_displayed_members(variant: type[Definition]) -> list[Snippet]:
    """Return the class's own fields and methods, followed by the inherited ones that they use."""
    own_members = {
        name: snippet
        for name, snippet in _extract_members(variant).items()
        if name not in {*HIDDEN_NAMES, variant.tag}
    }
    inherited_members: dict[str, Snippet] = {}
    for parent in reversed(variant.__mro__[1 : variant.__mro__.index(Definition)]):
        inherited_members |= {
            name: _mark_inherited(snippet, parent) for name, snippet in _extract_members(parent).items()
        }
    snippets = list(own_members.values())
    for snippet in snippets:  # Appended snippets are visited too.
        for node in ast.walk(snippet.node):
            match node:
                case ast.Attribute(ast.Name("self"), name) if (
                    name in inherited_members and name not in own_members
                ):
                    snippets.append(inherited_members.pop(name))
    return snippets


def _find_helpers(members: list[Snippet]) -> list[Snippet]:
    """Return the glassnet functions and module constants that the methods in `members` use."""
    helpers = {}
    for member in (snippet for snippet in members if snippet.is_function):
        names = {node.id for node in ast.walk(member.node) if isinstance(node, ast.Name)}
        for name in sorted(names - HIDDEN_NAMES):
            module_name = getattr(vars(sys.modules[member.module]).get(name), "__module__", member.module)
            snippet = (
                _extract_top_level(module_name).get(name) if module_name.startswith("glassnet.") else None
            )
            if snippet and (snippet.is_function or name.isupper()):
                helpers[name] = snippet
    return list(helpers.values())


def _extract_class_header(definition: Snippet) -> str:
    """Return the `class` line and the docstring."""
    assert isinstance(definition.node, ast.ClassDef)
    docstring_end = (definition.node.body[0].end_lineno or 0) - definition.node.lineno + 1
    return "\n".join(definition.text.splitlines()[:docstring_end])


def _join_snippets(snippets: list[Snippet], select_functions: bool) -> str:
    separator = "\n\n" if select_functions else "\n"
    return separator.join(snippet.text for snippet in snippets if snippet.is_function == select_functions)


def _mark_inherited(snippet: Snippet, parent: type) -> Snippet:
    first_line, newline, rest = snippet.text.partition("\n")
    return snippet._replace(text=f"{first_line}  # from {parent.__name__}{newline}{rest}")


def _extract_members(cls: type) -> dict[str, Snippet]:
    """Return the methods and annotated fields.

    Plain assignments, such as `label`, are metadata and are skipped.
    """
    node = _extract_top_level(cls.__module__)[cls.__name__].node
    assert isinstance(node, ast.ClassDef)
    return _extract_snippets(
        [statement for statement in node.body if not isinstance(statement, ast.Assign)], cls.__module__
    )


@cache
def _extract_top_level(module: str) -> dict[str, Snippet]:
    return _extract_snippets(ast.parse(_read_module_source(module)).body, module)


@cache
def _read_module_source(module: str) -> str:
    return getsource(sys.modules[module])


def _extract_snippets(statements: list[ast.stmt], module: str) -> dict[str, Snippet]:
    lines, snippets = _read_module_source(module).splitlines(), {}
    for node in statements:
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.AnnAssign(ast.Name(name))
                | ast.Assign([ast.Name(name)])
            ):
                first_line_number = min(
                    child.lineno for child in [node, *getattr(node, "decorator_list", [])]
                )
                snippets[name] = Snippet(
                    "\n".join(lines[first_line_number - 1 : node.end_lineno]), node, module
                )
    return snippets
