"""The operations that a formula can use, with evaluation and reverse-mode differentiation of a program."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from glassnet.core.arrays import Array

Program = Sequence[str | float]  # in postfix order: `2x + y` is 2, "x", "*", "y", "+"


class Operation(NamedTuple):
    evaluate: Callable[..., Array]
    # Returns the partial derivative for each operand, given the operands and the result h.
    differentiate: Callable[..., tuple[Array | float, ...]]
    arity: int = 1


OPERATORS = {
    "+": Operation(np.add, lambda a, b, h: (1, 1), 2),
    "-": Operation(np.subtract, lambda a, b, h: (1, -1), 2),
    "*": Operation(np.multiply, lambda a, b, h: (b, a), 2),
    "/": Operation(np.divide, lambda a, b, h: (1 / b, -h / b), 2),
    "^": Operation(
        np.power,
        lambda a, b, h: (multiply_absorbing_zero(b, a ** (b - 1)), multiply_absorbing_zero(h, np.log(a))),
        2,
    ),
    "negative": Operation(np.negative, lambda a, h: (-1,)),
}
FUNCTIONS = {
    "sin": Operation(np.sin, lambda a, h: (np.cos(a),)),
    "cos": Operation(np.cos, lambda a, h: (-np.sin(a),)),
    "tan": Operation(np.tan, lambda a, h: (1 + h**2,)),
    "tanh": Operation(np.tanh, lambda a, h: (1 - h**2,)),
    "exp": Operation(np.exp, lambda a, h: (h,)),
    "log": Operation(np.log, lambda a, h: (1 / a,)),
    "ln": Operation(np.log, lambda a, h: (1 / a,)),
    "sqrt": Operation(np.sqrt, lambda a, h: (0.5 / h,)),
    "abs": Operation(np.abs, lambda a, h: (np.sign(a),)),
    "sigmoid": Operation(lambda a: 1 / (1 + np.exp(-a)), lambda a, h: (h * (1 - h),)),
    "relu": Operation(lambda a: np.maximum(a, 0), lambda a, h: (a > 0,)),
    "min": Operation(np.minimum, lambda a, b, h: (a <= b, a > b), 2),
    "max": Operation(np.maximum, lambda a, b, h: (a >= b, a < b), 2),
}
OPERATIONS = OPERATORS | FUNCTIONS


class Node(NamedTuple):
    value: Array
    operation: Operation | None = None
    operands: Sequence[Node] = ()
    variable: str = ""


@np.errstate(all="ignore")  # undefined values become NaN
def forward(program: Program, x: Array, y: Array) -> Node:
    variables = {"x": x, "y": y}
    stack: list[Node] = []
    for token in program:
        if not isinstance(token, str):
            stack.append(Node(np.array(token)))
        elif token in variables:
            stack.append(Node(variables[token], variable=token))
        else:
            operation = OPERATIONS[token]
            operands = stack[-operation.arity :]
            value = operation.evaluate(*(operand.value for operand in operands))
            stack[-operation.arity :] = [Node(value, operation, operands)]
    return stack.pop()


@np.errstate(all="ignore")
def backward(result: Node) -> tuple[Array, Array]:
    """Returns the gradient of `result` with respect to x and y, by reverse-mode differentiation."""
    gradient = {"x": np.zeros_like(result.value), "y": np.zeros_like(result.value)}
    pending = [(result, np.ones_like(result.value))]
    while pending:
        node, delta = pending.pop()
        if node.variable:
            gradient[node.variable] += delta
        elif node.operation:
            derivatives = node.operation.differentiate(
                *(operand.value for operand in node.operands), node.value
            )
            pending += zip(
                node.operands,
                [multiply_absorbing_zero(delta, derivative) for derivative in derivatives],
                strict=True,
            )
    return gradient["x"], gradient["y"]


def multiply_absorbing_zero(a: Array, b: Array | float) -> Array:
    """Multiplies `a` and `b`, with 0 × ∞ defined as 0, so that the gradient of `sqrt(x^2 + y^2)` is 0 at the
    origin.
    """
    return np.where((a == 0) | (b == 0), 0, a * b)
