"""Optimizers, for both networks and loss surfaces.

`update` takes the parameters `theta`, a function that computes the gradient at any point, and the optimizer's
state. It returns the new parameters and the new state, and modifies nothing in place.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Array, to_member_array
from .definition import Definition, define_setting
from .i18n import _

GradientFunction = Callable[[Array], Array]

LearningRate = Annotated[
    float,
    define_setting(
        _("Learning rate"),
        _("The step size η. Too small converges slowly, and too large overshoots."),
        (1e-5, 10),
        log=True,
        ge=0,
        le=1e12,
    ),
]
Gamma = Annotated[
    float,
    define_setting(
        _("Momentum γ"), _("The fraction of the velocity that is kept at each step."), (0, 0.99), ge=0, lt=1
    ),
]
Beta = Annotated[
    float,
    define_setting(
        _("Decay rate β"),
        _("The decay rate of the moving average of squared gradients. Higher forgets more slowly."),
        (0.5, 0.999),
        ge=0,
        lt=1,
    ),
]
Beta1 = Annotated[
    float,
    define_setting(
        _("Decay rate β₁"),
        _("The decay rate of the moving average of gradients. Higher forgets more slowly."),
        (0, 0.99),
        ge=0,
        le=0.999999,
    ),
]
Beta2 = Annotated[
    float,
    define_setting(
        _("Decay rate β₂"),
        _("The decay rate of the moving average of squared gradients. Higher forgets more slowly."),
        (0.5, 0.999),
        ge=0,
        le=0.999999,
    ),
]
Eps = Annotated[
    float,
    define_setting(
        _("Epsilon ε"), _("Prevents a division by zero."), (1e-10, 0.1), log=True, ge=1e-30, le=1000
    ),
]
EpsInRoot = Annotated[
    bool, define_setting(_("ε under the root"), _("Divide by √(v + ε), as many textbooks do."))
]
WeightDecay = Annotated[
    float,
    define_setting(
        _("Weight decay λ"), _("How strongly each step shrinks all weights."), (0, 1), ge=0, le=1000
    ),
]


class Optimizer(Definition):
    default_variant = "adam"
    # `t` counts steps; the others have one entry per parameter
    state_names: ClassVar[tuple[str, ...]] = ()
    learning_rate: LearningRate = 0.01

    def update(self, *args: Any, **kwargs: Any) -> tuple[Array, ...]:
        raise NotImplementedError

    def create_initial_state(self, theta: Array) -> dict[str, Array]:
        """The keys include the class name, so that one optimizer never inherits the state of another."""
        class_name = type(self).__name__
        return {
            f"{class_name}.{name}": np.zeros_like(theta[:1] if name == "t" else theta)
            for name in self.state_names
        }

    @property
    def stack_key(self) -> tuple[object, ...]:
        """Optimizers that differ only in their float hyperparameters can be stacked."""
        return tuple(value for _, value in self if not isinstance(value, float))

    @classmethod
    def stack_members(cls, members: Sequence[Self], dtype: DTypeLike) -> Self:
        """One optimizer for a whole stack, in which each float hyperparameter is an array over `members`."""
        float_fields = (name for name, value in members[0] if isinstance(value, float))
        arrays = {
            name: to_member_array([getattr(member, name) for member in members], dtype)
            for name in float_fields
        }
        return members[0].model_copy(update=arrays)


class SGD(Optimizer):
    """Stochastic gradient descent: steps along the negative gradient."""

    label, formula = _("SGD"), (r"\theta \leftarrow \theta - \eta g",)
    type: Literal["sgd"] = "sgd"

    def update(self, theta: Array, compute_gradient: GradientFunction) -> tuple[Array, ...]:
        return (theta - self.learning_rate * compute_gradient(theta),)


class Momentum(Optimizer):
    """Accumulates velocity where the gradient is consistent, like a rolling ball."""

    label, state_names = _("Momentum"), ("v",)
    formula = (r"v \leftarrow \gamma v + \eta g", r"\theta \leftarrow \theta - v")
    type: Literal["momentum"] = "momentum"
    gamma: Gamma = 0.9

    def update(self, theta: Array, compute_gradient: GradientFunction, v: Array) -> tuple[Array, ...]:
        v = self.gamma * v + self.learning_rate * compute_gradient(theta)
        return theta - v, v


class Nesterov(Optimizer):
    """Momentum with the gradient evaluated at the look-ahead point.

    PyTorch follows the same path, but stores the look-ahead point as its weights.
    """

    label, state_names = _("Nesterov"), ("v",)
    formula = (r"v \leftarrow \gamma v + \eta \nabla L(\theta - \gamma v)", r"\theta \leftarrow \theta - v")
    type: Literal["nesterov"] = "nesterov"
    gamma: Gamma = 0.9

    def update(self, theta: Array, compute_gradient: GradientFunction, v: Array) -> tuple[Array, ...]:
        lookahead = theta - self.gamma * v
        v = self.gamma * v + self.learning_rate * compute_gradient(lookahead)
        return theta - v, v


class Adaptive(Optimizer):
    """An optimizer with a learning rate per parameter: it divides by the root of the accumulated squared
    gradients.
    """

    eps: Eps = 1e-8
    eps_in_root: EpsInRoot = False

    def compute_denominator(self, v: Array) -> Array:
        return np.sqrt(v + self.eps) if self.eps_in_root else np.sqrt(v) + self.eps


class Adagrad(Adaptive):
    """Scales down each weight's learning rate by its accumulated squared gradients, so the steps keep
    shrinking.
    """

    label, state_names = _("Adagrad"), ("v",)
    formula = (r"v \leftarrow v + g^2", r"\theta \leftarrow \theta - \eta g / (\sqrt{v} + \varepsilon)")
    type: Literal["adagrad"] = "adagrad"

    def update(self, theta: Array, compute_gradient: GradientFunction, v: Array) -> tuple[Array, ...]:
        g = compute_gradient(theta)
        v = v + g**2
        return theta - self.learning_rate * g / self.compute_denominator(v), v


class RMSProp(Adaptive):
    """Adagrad with a moving average of the squared gradients, so the steps do not keep shrinking."""

    label, state_names = _("RMSProp"), ("v",)
    formula = (
        r"v \leftarrow \beta v + (1 - \beta) g^2",
        r"\theta \leftarrow \theta - \eta g / (\sqrt{v} + \varepsilon)",
    )
    type: Literal["rmsprop"] = "rmsprop"
    beta: Beta = 0.9

    def update(self, theta: Array, compute_gradient: GradientFunction, v: Array) -> tuple[Array, ...]:
        g = compute_gradient(theta)
        v = self.beta * v + (1 - self.beta) * g**2
        return theta - self.learning_rate * g / self.compute_denominator(v), v


class Adam(Adaptive):
    """Momentum and RMSProp together, with bias correction for moving averages that start at zero."""

    label, state_names = _("Adam"), ("m", "v", "t")
    formula = (
        r"m \leftarrow \beta_1 m + (1 - \beta_1) g",
        r"v \leftarrow \beta_2 v + (1 - \beta_2) g^2",
        r"\hat{m} = m / (1 - \beta_1^t), \quad \hat{v} = v / (1 - \beta_2^t)",
        r"\theta \leftarrow \theta - \eta \hat{m} / (\sqrt{\hat{v}} + \varepsilon)",
    )
    type: Literal["adam"] = "adam"
    beta1: Beta1 = 0.9
    beta2: Beta2 = 0.999

    def update(
        self, theta: Array, compute_gradient: GradientFunction, m: Array, v: Array, t: Array
    ) -> tuple[Array, ...]:
        g = compute_gradient(theta)
        t = t + 1
        m = self.beta1 * m + (1 - self.beta1) * g
        v = self.beta2 * v + (1 - self.beta2) * g**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        return theta - self.learning_rate * m_hat / self.compute_denominator(v_hat), m, v, t


class AdamW(Adaptive):
    """Adam with decoupled weight decay: it shrinks every weight a little, independently of the gradient."""

    label, state_names = _("AdamW"), ("m", "v", "t")
    formula = (
        *Adam.formula[:-1],
        r"\theta \leftarrow (1 - \eta \lambda) \theta - \eta \hat{m} / (\sqrt{\hat{v}} + \varepsilon)",
    )
    type: Literal["adamw"] = "adamw"
    beta1: Beta1 = 0.9
    beta2: Beta2 = 0.999
    weight_decay: WeightDecay = 0.01

    def update(
        self, theta: Array, compute_gradient: GradientFunction, m: Array, v: Array, t: Array
    ) -> tuple[Array, ...]:
        g = compute_gradient(theta)
        t = t + 1
        m = self.beta1 * m + (1 - self.beta1) * g
        v = self.beta2 * v + (1 - self.beta2) * g**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        decayed = theta - self.learning_rate * self.weight_decay * theta
        return decayed - self.learning_rate * m_hat / self.compute_denominator(v_hat), m, v, t
