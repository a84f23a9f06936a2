"""Translates the source of an optimizer or a schedule into a plain class for an exported script.

`torch.optim` is not used: it has no ε inside the square root, and its momentum differs once the learning rate
changes.
"""

import ast
import math
from inspect import getsource
from textwrap import dedent, indent

from ..definition import Definition


def translate_class(definition: Definition, method_name: str) -> str:
    """Returns the source of a class with the fields of `definition` as constants, the method `method_name`,
    and the methods that it calls.
    """
    cls = type(definition)
    constants = [f"{name} = {value!r}" for name, value in definition if name != cls.tag]
    method_names, method_sources = [method_name], []
    for name in method_names:  # the list grows as calls are found
        function = ast.parse(dedent(getsource(getattr(cls, name)))).body[0]
        for node in ast.walk(function):
            match node:
                case ast.Call(ast.Attribute(ast.Name("self"), callee_name)) if (
                    callee_name not in method_names
                ):
                    method_names.append(callee_name)
                case ast.Name("np"):
                    node.id = "torch"
                case ast.Name(id) if getattr(cls, name).__globals__.get(id, cls) is getattr(math, id, None):
                    node.id = f"math.{id}"
                case ast.arg():
                    node.annotation = None
                case ast.FunctionDef():
                    node.returns = None
        method_sources.append(ast.unparse(function))
    body = "\n\n".join(filter(None, ["\n".join(constants), *method_sources]))
    return f"class {cls.__name__}:\n{indent(body, '    ')}"
