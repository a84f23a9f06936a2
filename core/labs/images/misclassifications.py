"""Predictions and misclassifications on the test images, or on the training images if the test set
is empty.
"""

from typing import Literal

import numpy as np

from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.visualizations.base import RenderContext, VisualizationData
from glassnet.core.visualizations.evaluation import (
    choose_example_count,
    compute_confusion_matrix,
    predict_held_out,
)
from glassnet.core.visualizations.grayscale import to_grayscale

from .base import ImageVisualization

MAX_MISCLASSIFIED_COUNT = 12
PREVIEW_IMAGE_COUNT = 16


class Misclassifications(ImageVisualization):
    """The confusion matrix, and the misclassified examples with the highest confidence."""

    period = 0.4
    type: Literal["mistakes"] = "mistakes"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        split = render_context.spec.split
        example_indices, probabilities = predict_held_out(
            render_context, choose_example_count(render_context, 2_000_000)
        )
        labels, predictions, confidence = (
            split.y[example_indices],
            probabilities.argmax(axis=0),
            probabilities.max(axis=0),
        )
        misclassified = np.flatnonzero(predictions != labels)
        top_misclassified = misclassified[
            np.argsort(-confidence[misclassified], kind="stable")[:MAX_MISCLASSIFIED_COUNT]
        ]
        info = {
            "tested": len(example_indices),
            "wrong": len(misclassified),
            "held_out": len(split.test) > 0,
            "examples": example_indices[top_misclassified].tolist(),
            "labels": labels[top_misclassified].tolist(),
            "guesses": predictions[top_misclassified].tolist(),
        }
        return VisualizationData(
            {
                "": to_grayscale(split, split.x[example_indices[top_misclassified]]),
                "confusion": compute_confusion_matrix(labels, probabilities),
            },
            info,
        )


class ImagePredictions(ImageVisualization):
    """A few images of `Split.held_out` with their predicted classes.

    This summarizes a run that has no 2-D decision boundary.
    """

    period = 0.4
    type: Literal["guesses"] = "guesses"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        split = render_context.spec.split
        example_indices, probabilities = predict_held_out(render_context, PREVIEW_IMAGE_COUNT)
        info = {"labels": split.y[example_indices].tolist(), "guesses": probabilities.argmax(axis=0).tolist()}
        return VisualizationData({"": to_grayscale(split, split.x[example_indices])}, info)
