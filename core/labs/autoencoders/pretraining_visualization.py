"""Visualizes each layer of the pretrained network and of the randomly initialized baseline."""

from typing import Any, Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.data.split import as_batch
from glassnet.core.pca import PCA
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData
from glassnet.core.visualizations.compute_budget import sample_indices
from glassnet.core.visualizations.diagnostics.measurements import compute_rms
from glassnet.core.visualizations.encoding import (
    quantize_fractions,
    quantize_signed,
    round_significant,
    to_finite_float32,
)
from glassnet.core.visualizations.grayscale import to_grayscale

from .pretraining_spec import PretrainingSpec

SAMPLE_IMAGE_COUNT = 150  # the images that are plotted as points and used to measure the gradient
MAX_HEATMAP_COLUMN_COUNT, MAX_HEATMAP_ROW_COUNT = 40, 32  # images and units in a layer's activation heatmap
RECONSTRUCTION_COUNT = 3


class PretrainingStages(Visualization):
    """Each layer's role in the current stage, its activations on held-out images, and the RMS of its
    gradient.
    """

    period = 0.15
    type: Literal["stages"] = "stages"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, PretrainingSpec)

    def draw(self, render_context: RenderContext[PretrainingSpec]) -> VisualizationData:
        spec, state, split = render_context.spec, render_context.state, render_context.spec.split
        evaluation_indices = split.held_out
        example_indices = evaluation_indices[sample_indices(len(evaluation_indices), SAMPLE_IMAGE_COUNT)]
        example_indices = example_indices[np.argsort(split.y[example_indices], kind="stable")]
        images, labels = split.x[example_indices], split.y[example_indices]
        x, y = as_batch(split.encode(images)), as_batch(spec.output_head.encode_targets(labels))

        info: dict[str, Any] = {"labels": labels.tolist(), "names": spec.data.class_labels}
        activations_by_network = {}
        for network_name, network_state in {
            "pretrained": state,
            "random": spec.baseline_stage.extract_state(state.arrays),
        }.items():
            activations_by_network[network_name], gradients = measure_layers(spec, network_state, x, y)
            roles = list_layer_roles(spec, state, network_name)
            info[network_name] = {"roles": roles, "gradients": None if "absent" in roles else gradients}

        displayed_images = (
            images[select_evenly_spaced(len(images), RECONSTRUCTION_COUNT + 2)[1:-1]]
            if len(images) > RECONSTRUCTION_COUNT + 2
            else images
        )
        input_pca = spec.build_autoencoder_spec(0, state.arrays).autoencoder_inputs.pca
        return VisualizationData(
            project_activations(activations_by_network, input_pca)
            | encode_activation_heatmaps(activations_by_network)
            | reconstruct_images(spec, state, displayed_images),
            info,
        )


def list_layer_roles(spec: PretrainingSpec, state: State, network_name: str) -> list[str]:
    """Returns the role of each hidden layer in the current stage, such as "frozen", followed by that of the
    output layer.
    """
    active_stages, depth = spec.get_active_stages(state.clock), spec.depth
    k = spec.stages.index(active_stages[0])
    if network_name == "random" or k > depth:
        return ["learning" if spec.baseline_stage in active_stages else "waiting"] * (depth + 1)
    upper_roles = ["encoding", *["waiting"] * (depth - k - 1), "absent"] if k < depth else ["learning"]
    return ["frozen"] * k + upper_roles


def measure_layers(
    spec: PretrainingSpec, state: State, x: Array, y: Array
) -> tuple[list[Array], list[float]]:
    """Returns the input and each layer's output as `(units, images)`, and the RMS of each layer's
    gradient.
    """
    network, layout = spec.build_network(state), spec.layout
    trace = network.forward(x)
    a = trace.values[-1]
    network.backward(trace, spec.output_head.loss.compute_delta(a, y) / x.shape[-1])
    values = [*(trace.values[k] for k in layout.dense_indices), spec.output_head.loss.output.forward(a)]
    gradient_magnitudes = [
        round_significant(compute_rms(dW)) for dW, _db in layout.get_dense_parameters(network.gradient)
    ]
    return [to_finite_float32(h[0]).astype(float) for h in values], gradient_magnitudes


def project_activations(values: dict[str, list[Array]], input_pca: PCA) -> dict[str, Array]:
    """Projects each layer's activations to 2-D.

    All layers after the input share one scale, so a layer with the same output for every image collapses to a
    point.
    """
    input_points = project_to_2d(values["pretrained"][0], input_pca)
    projections = {
        network_name: [input_points, *(align_points(project_to_2d(h, PCA(h)), input_points) for h in hs[1:])]
        for network_name, hs in values.items()
    }
    max_magnitude = max(
        1, *(np.abs(points).max() for layer_arrays in projections.values() for points in layer_arrays[1:])
    )
    return {
        f"{network_name}.places.{k}": quantize_fractions(
            0.5 + points / (max_magnitude if k else np.abs(points).max() or 1) / 2
        )
        for network_name, layer_arrays in projections.items()
        for k, points in enumerate(layer_arrays)
    }


def project_to_2d(h: Array, pca: PCA) -> Array:
    """Returns the projection of `h` onto the first two principal components, with shape `(images, 2)`.

    For a single unit, the second column is zero.
    """
    points = (h - pca.mean).T @ pca.components[:, :2]
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def align_points(points: Array, reference: Array) -> Array:
    """Rotates or reflects `points` to best match `reference` (orthogonal Procrustes), so that the plot does
    not flip between frames.
    """
    u, __, vt = np.linalg.svd(points.T @ reference)
    return points @ u @ vt


def encode_activation_heatmaps(values: dict[str, list[Array]]) -> dict[str, Array]:
    """Returns a quantized heatmap for each layer, scaled by its maximum absolute value, or by 1 if that is
    larger.
    """
    arrays = {}
    for network_name, layer_arrays in values.items():
        for k, h in enumerate(layer_arrays):
            heatmap = h[sample_indices(len(h), MAX_HEATMAP_ROW_COUNT)][
                :, select_evenly_spaced(h.shape[1], MAX_HEATMAP_COLUMN_COUNT)
            ]
            arrays[f"{network_name}.activity.{k}"] = quantize_signed(np.append(heatmap, 1))[:-1].reshape(
                heatmap.shape
            )
    return arrays


def reconstruct_images(spec: PretrainingSpec, state: State, images: Array) -> dict[str, Array]:
    """Reconstructs `images` from the output of each hidden layer whose stage has started.

    Uses the autoencoders' pretraining weights, without fine-tuning.
    """
    split, arrays = spec.split, {"rebuilt.0": to_grayscale(spec.split, images)}
    first_autoencoder_spec = spec.build_autoencoder_spec(0, state.arrays)
    h, lower_autoencoders = first_autoencoder_spec.as_inputs(images), []
    for k, stage in enumerate(spec.stages[: spec.depth]):
        if stage.epoch > state.clock.epoch:
            break
        autoencoder_spec = spec.build_autoencoder_spec(k, state.arrays)
        autoencoder = autoencoder_spec.build_network(
            State({**state.arrays, "theta": state.arrays[f"{stage.name}/theta"]})
        )
        lower_autoencoders.append((autoencoder_spec, autoencoder))
        decoded = h = autoencoder.encode(h)
        for autoencoder_spec, autoencoder in reversed(lower_autoencoders):
            a = autoencoder.decode(decoded)
            decoded = autoencoder_spec.output_head.loss.output.forward(a)
        arrays[f"rebuilt.{k + 1}"] = to_grayscale(split, first_autoencoder_spec.as_examples(a))
    return arrays


def select_evenly_spaced(count: int, max_count: int) -> Array:
    return np.linspace(0, count - 1, min(count, max_count)).round().astype(int)
