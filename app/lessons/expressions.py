"""Evaluates lesson formulas, such as `adam.epoch < sgd.epoch / 2`.

Formulas use Python syntax but are never executed as Python. Attribute access looks up a key in a mapping, and
a call can name only a function in `functions`.
"""

import ast
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

FunctionTable = Mapping[str, Callable[..., Any]]

MAX_NODE_COUNT = 400
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
ALLOWED_NODE_TYPES = (
    *OPERATORS,
    *(ast.Constant, ast.Name, ast.Load, ast.List, ast.Tuple, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Call, ast.keyword),
)
BOOLEAN_LITERALS = {"true": True, "false": False}


def parse_formula(formula: str) -> ast.expr:
    try:
        tree = ast.parse(f"({formula.strip()}\n)", mode="eval").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise InputError("", _("This formula cannot be parsed. Check its brackets and operators.")) from None
    nodes = list(ast.walk(tree))
    calls_only_names = all(isinstance(node.func, ast.Name) for node in nodes if isinstance(node, ast.Call))
    if (
        len(nodes) > MAX_NODE_COUNT
        or not calls_only_names
        or not all(isinstance(node, ALLOWED_NODE_TYPES) for node in nodes)
    ):
        raise InputError(
            "", _("Write a short formula of names, numbers, arithmetic, comparisons and functions.")
        )
    return tree


def split_conditions(formula: str) -> list[tuple[ast.expr, ast.expr]]:
    """Return the operands of the top-level `and` in `formula`, each paired with its subject.

    The subject of a comparison with a literal is its left side. Any other condition is its own subject.
    """
    tree = parse_formula(formula)
    conditions = tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And) else [tree]
    return [(condition, get_subject(condition)) for condition in conditions]


def get_subject(condition: ast.expr) -> ast.expr:
    match condition:
        case ast.Compare(left, [_operator], [bound]):
            with suppress(ValueError):
                ast.literal_eval(bound)
                return left
    return condition


def check_names(formula: str, variable_names: list[str], functions: FunctionTable) -> None:
    nodes = list(ast.walk(parse_formula(formula)))
    callee_nodes = {node.func for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        valid_names = [*functions] if node in callee_nodes else [*variable_names, *BOOLEAN_LITERALS]
        if isinstance(node, ast.Name) and node.id not in valid_names:
            raise _build_unknown_name_error(node.id, valid_names)


@np.errstate(all="ignore")
def evaluate_formula(formula: str, values: Mapping[str, Any], functions: FunctionTable) -> Any:
    def evaluate_node(node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return BOOLEAN_LITERALS[name] if name in BOOLEAN_LITERALS else _get_member(values, name)
            case ast.List(items):
                return [evaluate_node(item) for item in items]
            case ast.Tuple(items):
                return tuple(evaluate_node(item) for item in items)
            case ast.Attribute(container, key):
                return _get_member(evaluate_node(container), key)
            case ast.Subscript(container, index):
                return _get_item(evaluate_node(container), evaluate_node(index))
            case ast.Slice(start, stop, step):
                return slice(*(bound and int(evaluate_node(bound)) for bound in (start, stop, step)))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return -number  # stays an int, so it can be used as an index
            case ast.UnaryOp(operator, operand):
                return OPERATORS[type(operator)](to_float_array(evaluate_node(operand)))
            case ast.BinOp(left, operator, right):
                return OPERATORS[type(operator)](
                    to_float_array(evaluate_node(left)), to_float_array(evaluate_node(right))
                )
            case ast.BoolOp(operator, operands):
                return reduce(
                    OPERATORS[type(operator)],
                    _align_conditions([evaluate_node(operand) for operand in operands]),
                )
            case ast.Compare(first, operators, others):
                sides = [evaluate_node(side) for side in (first, *others)]
                pairs = zip(operators, sides, sides[1:], strict=False)
                return reduce(
                    np.logical_and, (OPERATORS[type(comparison)](a, b) for comparison, a, b in pairs)
                )
            case ast.Call(ast.Name(name), arguments, keywords):
                options = {str(keyword.arg): evaluate_node(keyword.value) for keyword in keywords}
                return _get_member(functions, name)(*map(evaluate_node, arguments), **options)

    try:
        return evaluate_node(parse_formula(formula))
    except InputError:
        raise
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise InputError("", _("This formula cannot be evaluated: {reason}"), reason=str(error)) from None


def is_formula_true(formula: str, values: Mapping[str, Any], functions: FunctionTable) -> bool:
    """Return whether `formula` is true. An array comparison must be true for every element."""
    result = np.asarray(evaluate_formula(formula, values, functions))
    if result.dtype != bool or not result.size:
        raise InputError("", _("Write a comparison, which is true or false."))
    return bool(result.all())


def to_float_array(values: Any) -> np.ndarray[Any, Any]:
    return np.asarray(values, float)


def _align_conditions(conditions: list[Any]) -> list[Any]:
    """Return `conditions` unchanged if their shapes are equal. Otherwise reduce each to one boolean."""
    shapes = {np.shape(condition) for condition in conditions}
    return (
        conditions
        if len(shapes) == 1
        else [np.size(condition) > 0 and np.all(condition) for condition in conditions]
    )


def _get_member(container: Any, key: str) -> Any:
    """Look up `key` in a mapping, or in each element of a list."""
    if isinstance(container, list):
        return [_get_member(entry, key) for entry in container]
    if not isinstance(container, Mapping) or key not in container:
        raise _build_unknown_name_error(key, list(container) if isinstance(container, Mapping) else [])
    return container[key]


def _get_item(container: Any, index: Any) -> Any:
    if isinstance(index, str):
        return _get_member(container, index)
    if isinstance(index, float) and index.is_integer():
        index = int(index)
    return container[index] if isinstance(index, int | slice) else np.asarray(container)[index]


def _build_unknown_name_error(name: str, valid_names: list[str]) -> InputError:
    if not valid_names:
        return InputError("", _("Unknown name {name}: this value has no attributes."), name=name)
    return InputError(
        "", _("Unknown name {name}. Choose one of {names}."), name=name, names=", ".join(valid_names)
    )
