"""The base class and shared helpers of the image classifier visualizations."""

from typing import Literal

import numpy as np

from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData
from glassnet.core.visualizations.grayscale import MAX_CLASS_COUNT, MAX_IMAGE_SIZE, to_grayscale

SAMPLES_PER_CLASS = 6


class ImageVisualization(Visualization):
    """Supports classifiers of small images with at most `MAX_CLASS_COUNT` classes."""

    def supports_spec(self, spec: Spec) -> bool:
        if not isinstance(spec, NetworkSpec):
            return False
        dataset_info = spec.data.info
        is_small_image = len(dataset_info.shape) == 3 and max(dataset_info.shape[1:]) <= MAX_IMAGE_SIZE
        return is_small_image and 0 < dataset_info.classes <= MAX_CLASS_COUNT


class ImageSamples(ImageVisualization):
    """A few test images of each class, for the user to select from.

    If the test set is empty, training images are used.
    """

    is_static = True
    type: Literal["samples"] = "samples"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        split, classes = render_context.spec.split, range(render_context.spec.output_head.classes)
        evaluation_indices = split.held_out
        indices_by_class = [
            evaluation_indices[split.y[evaluation_indices] == label][:SAMPLES_PER_CLASS] for label in classes
        ]
        indices = np.concatenate(indices_by_class)
        info = {
            "examples": indices.tolist(),
            "labels": split.y[indices].tolist(),
            "names": render_context.spec.data.class_labels,
        }
        return VisualizationData({"": to_grayscale(split, split.x[indices])}, info)
