"""User-entered formulas follow mathematical notation, and any text gives a surface or a validation error."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from glassnet.core import Run
from glassnet.core.errors import InputError
from glassnet.core.labs.surfaces.formula_surface import Formula
from glassnet.core.labs.surfaces.operations import FUNCTIONS
from glassnet.core.labs.surfaces.parser import MAX_FORMULA_LENGTH, MAX_NESTING_DEPTH, NAMES
from glassnet.core.visualizations.base import RenderContext, Visualization

X, Y = np.array([0.7, 1.9]), np.array([1.3, 0.4])
deterministic_settings = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x + 3 y", 2 * X + 3 * Y),
        ("xy^2", X * Y**2),
        ("x^2y", X**2 * Y),
        ("x**-2", X**-2),
        ("1/2x", X / 2),
        ("(x+1)(y-1)", (X + 1) * (Y - 1)),
        ("x² + y⁻¹", X**2 + 1 / Y),
        ("f(x, y) = SIN(2πx)cos(y)", np.sin(2 * np.pi * X) * np.cos(Y)),
        ("z = ２×（x−y）÷[y]", 2 * (X - Y) / Y),
        ("e^x + 1e-3y + 2exp(.5x)", np.e**X + Y / 1000 + 2 * np.exp(X / 2)),
        ("max(x, y) - min(x，1)", np.maximum(X, Y) - np.minimum(X, 1)),
        ("x" * MAX_FORMULA_LENGTH, X**MAX_FORMULA_LENGTH),
        ("(" * MAX_NESTING_DEPTH + "x" + ")" * MAX_NESTING_DEPTH, X),
    ],
)
def test_parser_accepts_mathematical_notation(text, expected):
    assert Formula(text=text).compute_loss(X, Y) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [f"{name}({', '.join(['x y - 0.8', 'y/2'][: operation.arity])})" for name, operation in FUNCTIONS.items()]
    + ["x^y", "(-x)^3 y", "x/y - y", "relu(x - 1) + abs(y - 1) + min(x, y)"],
)
def test_each_operation_gradient_matches_finite_differences(text):
    surface, h, y = Formula(text=text), 1e-6, Y + 0.1
    dx = (surface.compute_loss(X + h, y) - surface.compute_loss(X - h, y)) / (2 * h)
    dy = (surface.compute_loss(X, y + h) - surface.compute_loss(X, y - h)) / (2 * h)
    np.testing.assert_allclose(surface.compute_gradient(X, y), [dx, dy], rtol=1e-6, atol=1e-8)


def build_compound_strategy(operands):
    return st.one_of(
        st.builds("{}{}{}".format, operands, st.sampled_from(["+", "-", "*", "/", "**"]), operands),
        st.builds("{}({})".format, st.sampled_from(["", "-", "sin", "cos", "tanh", "exp"]), operands),
    )


arithmetic_expressions = st.recursive(
    st.sampled_from(["x", "y", "c", "-x"]), build_compound_strategy, max_leaves=8
)


@deterministic_settings
@given(arithmetic_expressions)
@np.errstate(all="ignore")
def test_values_and_gradients_match_python_evaluation(text):
    """The reference values come from evaluating `text` as Python.

    Complex-step differentiation gives the reference gradient to machine precision.
    """

    def evaluate_in_python(x, y):
        return eval(f"x*y+{text}", vars(np) | {"x": x, "y": y, "c": np.full_like(x, 1.5)})

    surface, expected = (
        Formula(text=f"x*y+{text.replace('cos', 'COS').replace('c', '1.5')}"),
        evaluate_in_python(X, Y),
    )
    np.testing.assert_allclose(surface.compute_loss(X, Y), expected, rtol=1e-9)
    if "**" not in text or (np.isfinite(expected).all() and "-" not in text and "s" not in text):
        expected_gradient = (
            np.array([evaluate_in_python(X + 1e-30j, Y + 0j), evaluate_in_python(X + 0j, Y + 1e-30j)]).imag
            * 1e30
        )
        is_bounded = (np.abs(expected_gradient) < 1e6) & (np.abs(expected) < 1e6)
        np.testing.assert_allclose(
            np.array(surface.compute_gradient(X, Y))[is_bounded],
            expected_gradient[is_bounded],
            rtol=1e-6,
            atol=1e-8,
        )


token_strings = st.lists(st.sampled_from([*NAMES, *"xy+-*/^(),. 0129²", "1e308"]), max_size=8).map("".join)


@deterministic_settings
@given(
    st.one_of(
        st.text(max_size=20), token_strings, arithmetic_expressions.map(lambda text: text.replace("c", "0"))
    )
)
@np.errstate(all="ignore")
def test_arbitrary_text_raises_input_error_or_renders_finite_values(text):
    try:
        run = Run({"kind": "surface", "surface": {"name": "formula", "text": text}}).train(3)
    except ValidationError as error:
        assert isinstance(error.errors()[0]["ctx"]["error"], InputError)
        return
    for name in "heights", "update":
        arrays, info = Visualization.get_variants()[name]().draw(RenderContext(run.spec, run.state))
        assert all(np.isfinite(array).all() for array in arrays.values())
        json.dumps([info, run.metrics], allow_nan=False)


@pytest.mark.parametrize(
    ("text", "minima"),
    [
        ("(x - 1.23)^2 + 5(y + 2)^2 - 7", [(1.23, -2)]),
        ("(x^2 - 2)^2 + y^2", [(-(2**0.5), 0), (2**0.5, 0)]),
        ("x log(x) + y^2", [(1 / np.e, 0)]),
        ("abs(x - 0.1) + abs(y)", [(0.1, 0)]),
        ("x^2 - y^2", []),
        ("sqrt(x) + y^2", []),
    ],
)
def test_formula_minima_are_found(text, minima):
    metadata = Formula(text=text).metadata
    np.testing.assert_allclose(sorted(metadata.minima), minima, atol=1e-4)
    assert (metadata.goal is None) == (not minima)


@pytest.mark.parametrize("text", ["1000(x^2 + y^2)", "(x^2 + 3y^2)/1000", "sin(x)cos(y)", "(x^2+y^2-4)^2"])
@pytest.mark.parametrize("optimizer_type", ["sgd", "momentum", "adam"])
def test_default_learning_rate_adapts_to_formula_scale(text, optimizer_type):
    run = Run(
        {
            "kind": "surface",
            "surface": {"name": "formula", "text": text},
            "optimizer": {"type": optimizer_type},
        }
    )
    assert run.train(300).metrics["arrival"]


def test_default_start_point_is_in_formula_domain():
    run = Run({"kind": "surface", "surface": {"name": "formula", "text": "log(-x) + y"}})
    assert run.weights["point"][0] < 0
