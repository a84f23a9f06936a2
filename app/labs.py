"""The lab manifest. Routes, navigation, lessons, assignments and the catalog all read their labs from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from glassnet.core.data.dataset import Dataset
from glassnet.core.definition import Definition
from glassnet.core.i18n import _
from glassnet.core.labs.architectures.definitions import Architecture
from glassnet.core.labs.architectures.summary import ArchitectureSelection
from glassnet.core.labs.backprop.config import BackpropConfig, WalkthroughState
from glassnet.core.labs.backprop.trace import trace_backprop
from glassnet.core.labs.convolution.window_operation import WindowConfig
from glassnet.core.labs.neurons.boolean import TruthTable
from glassnet.core.labs.neurons.mcculloch_pitts import McCullochPitts
from glassnet.core.labs.surfaces.base import Surface
from glassnet.core.nn.initializers import Initializer
from glassnet.core.nn.layer import Layer
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.spec import Spec
from glassnet.core.schedules import Schedule

from .template_search import PANEL_ID_PATTERN, find_in_templates


class StatelessLab(NamedTuple):
    validate: Callable[[Any], Any]
    always_editable: tuple[str, ...] = ()  # fields that affect only the display

    def normalize_config(self, config: dict[str, Any]) -> dict[str, Any]:
        """Validate `config` and fill in every default, so that two configurations can be compared."""
        return dict(to_jsonable_python(self.validate(config), fallback=lambda array: array.tolist()))


class EditableSetting(NamedTuple):
    """A group of spec paths that an assignment can unlock together.

    It applies only to specs that contain `paths[0]`.
    """

    paths: tuple[str, ...]
    label: str


@dataclass(frozen=True)
class Lab:
    """A page that trains runs of one `kind`, or computes a result without a run (`stateless`)."""

    path: str  # A nested path is a tab of the lab at its first segment.
    page_name: str  # Selects templates/NAME.html and the entry point static/js/pages/NAME.ts.
    title: str
    tab_title: str = ""  # Defaults to `title`.
    kind: str | None = None  # The spec kind of a single run.
    default_spec: Mapping[str, Any] = field(default_factory=dict)  # Overrides the kind's own defaults.
    goal_metrics: tuple[str, ...] = ()  # Metrics that an assignment's goal can use, in menu order.
    editable_settings: tuple[EditableSetting, ...] = ()  # In addition to COMMON_EDITABLE_SETTINGS.
    script_controls: tuple[str, ...] = ()  # Controls that the script creates and that are not spec paths.
    script_package: str | None = None  # Selects static/js/labs/NAME/index.ts, which shared code loads.
    stateless: StatelessLab | None = None

    def list_panels(self) -> list[str]:
        """Return the panel ids, which are declared only in the page's template."""
        return list(dict.fromkeys(find_in_templates(self.page_name, PANEL_ID_PATTERN)))

    def list_editable_settings(self) -> list[EditableSetting]:
        return [*COMMON_EDITABLE_SETTINGS, *self.editable_settings, SEED_SETTING] if self.kind else []


COMMON_EDITABLE_SETTINGS = (
    EditableSetting(("layers",), _("Layers and activations")),
    EditableSetting(("data.inputs",), _("Input features")),
    EditableSetting(("optimizer.learning_rate",), _("Learning rate")),
    EditableSetting(("optimizer",), _("Optimizer")),
    EditableSetting(("batch_size", "shuffle"), _("Batch size")),
    EditableSetting(("schedule",), _("Learning-rate schedule")),
    EditableSetting(("init",), _("Initialization")),
    EditableSetting(("penalty",), _("Regularization")),
    EditableSetting(("loss", "output"), _("Output and loss")),
)
SEED_SETTING = EditableSetting(("seed",), _("Seed"))
STARTING_POINT_SETTING = EditableSetting(("start",), _("Starting point"))
NETWORK_GOAL_METRICS = (
    *("test_accuracy", "train_accuracy", "validation_accuracy"),
    *("validation_loss", "test_loss", "train_loss"),
)
SURFACE_GOAL_METRICS = "arrival", "train_loss"

# The labs, in navigation order.
LABS = [
    Lab(
        "/",
        "playground",
        _("Playground"),
        kind="network",
        goal_metrics=NETWORK_GOAL_METRICS,
        # controls that configure a hidden layer
        script_controls=("width", "activation", "batch_norm", "dropout"),
    ),
    Lab(
        "/neurons",
        "neurons/mcculloch-pitts",
        _("Neurons"),
        _("McCulloch-Pitts"),
        stateless=StatelessLab(McCullochPitts.model_validate),
    ),
    Lab(
        "/neurons/perceptron",
        "neurons/perceptron",
        _("Perceptron"),
        kind="perceptron",
        script_package="neurons",
        goal_metrics=NETWORK_GOAL_METRICS,
    ),
    Lab(
        "/neurons/boolean",
        "neurons/boolean",
        _("Boolean functions"),
        stateless=StatelessLab(TruthTable.model_validate),
    ),
    Lab(
        "/neurons/sigmoid",
        "neurons/sigmoid",
        _("Sigmoid neuron"),
        kind="surface",
        script_package="neurons",
        default_spec={"surface": {"name": "sigmoid_neuron"}, "optimizer": {"type": "sgd"}},
        goal_metrics=SURFACE_GOAL_METRICS,
        editable_settings=(STARTING_POINT_SETTING,),
        script_controls=("start.0", "start.1"),
    ),
    Lab(
        "/neurons/towers",
        "neurons/universal-approximation",
        _("Universal approximation"),
        kind="network",
        script_package="neurons",
        default_spec={"optimizer": {"type": "adam", "learning_rate": 0.03}},
        goal_metrics=NETWORK_GOAL_METRICS,
        script_controls=("towers",),
    ),
    Lab(
        "/optimizers",
        "optimizers",
        _("Optimizers"),
        kind="surface",
        script_package="optimizers",
        goal_metrics=SURFACE_GOAL_METRICS,
        editable_settings=(STARTING_POINT_SETTING,),
    ),
    Lab(
        "/backprop",
        "backprop",
        _("Backprop"),
        stateless=StatelessLab(
            lambda setup: trace_backprop(BackpropConfig.model_validate(setup))["setup"],
            (*WalkthroughState.model_fields, "weight"),
        ),
    ),
    Lab(
        "/autoencoders",
        "autoencoders/train",
        _("Autoencoders"),
        kind="autoencoder",
        script_package="autoencoders",
        goal_metrics=("validation_loss", "test_loss", "train_loss"),
    ),
    Lab(
        "/autoencoders/pretraining",
        "autoencoders/pretraining",
        _("Layer-wise pretraining"),
        kind="pretraining",
        script_package="pretraining",
        goal_metrics=NETWORK_GOAL_METRICS,
        script_controls=("layers.depth",),
    ),
    Lab(
        "/convolution",
        "convolution",
        _("Convolution"),
        stateless=StatelessLab(WindowConfig.model_validate),
        script_controls=(
            *("known", "source", "side", "channels", "operation"),
            *("size", "padding", "stride", "filters"),
        ),
    ),
    Lab(
        "/images",
        "images",
        _("Images"),
        kind="network",
        script_package="images",
        default_spec={
            "data": {"name": "mnist"},
            "optimizer": {"type": "adam", "learning_rate": 0.003},
            "batch_size": 32,
        },
        goal_metrics=NETWORK_GOAL_METRICS,
    ),
    Lab(
        "/architectures",
        "architectures/classics",
        _("Architectures"),
        _("Classic CNNs"),
        stateless=StatelessLab(ArchitectureSelection.model_validate),
        script_controls=("small",),
    ),
    Lab("/architectures/resnet18", "architectures/pretrained", _("Pretrained ResNet-18")),
    Lab(
        "/memory",
        "memory/hopfield",
        _("Recurrent nets"),
        _("Hopfield network"),
        kind="hopfield",
        script_package="hopfield",
        goal_metrics=("wrong",),
        editable_settings=(
            EditableSetting(("rule",), _("Learning rule")),
            EditableSetting(("memories", "random"), _("Stored patterns")),
        ),
        script_controls=("formula",),
    ),
    Lab(
        "/memory/tour",
        "memory/tsp",
        _("Travelling salesman"),
        kind="tour",
        script_package="tsp",
        goal_metrics=("ratio", "length"),
        editable_settings=(
            EditableSetting(("distance_weight",), _("Distance weight")),
            EditableSetting(("self_excitation",), _("Self-excitation")),
        ),
        script_controls=("formula",),
    ),
    Lab(
        "/memory/recurrent",
        "memory/recurrent",
        _("RNN and LSTM"),
        kind="network",
        script_package="recurrent",
        default_spec={
            "data": {"name": "first_bit"},
            "layers": [{"type": "lstm", "units": 16, "forget_bias": 5}],
            "optimizer": {"type": "adam", "learning_rate": 0.003},
            "init": {"type": "uniform", "scale": 0.25, "bias": 0.1},
            "batch_size": 32,
        },
        goal_metrics=NETWORK_GOAL_METRICS,
    ),
]
LABS_BY_PATH = {lab.path: lab for lab in LABS}

# The definitions that the catalog lists and that a lesson can embed.
FAMILIES: dict[str, type[Definition]] = {
    "datasets": Dataset,
    "layers": Layer,
    "optimizers": Optimizer,
    "surfaces": Surface,
    "architectures": Architecture,
    "schedules": Schedule,
    "inits": Initializer,
    "kinds": Spec,
}


def find_stateless_lab(path: str) -> StatelessLab | None:
    lab = LABS_BY_PATH.get(path)
    return lab.stateless if lab else None


def get_stateless_lab(path: str) -> StatelessLab:
    if (stateless_lab := find_stateless_lab(path)) is None:
        raise KeyError(f"There is no stateless lab at {path}")
    return stateless_lab
