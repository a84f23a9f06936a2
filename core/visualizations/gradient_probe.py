"""One forward and backward pass over a fixed sample, which does not modify the run."""

from ..nn.layer import Context
from ..runs.network_spec import NetworkSpec
from .base import RenderContext
from .compute_budget import estimate_max_traced_examples, sample_training_batch

MIN_EXAMPLE_COUNT = 32


class GradientProbe:
    """The activations and gradients of one pass in training mode.

    The pass uses dropout and batch statistics, but not the L1 and L2 penalties.
    """

    def __init__(self, render_context: RenderContext[NetworkSpec]) -> None:
        spec = render_context.spec
        # The network holds a copy of the state's arrays, because the pass updates the running statistics.
        network = spec.build_network(render_context.state)
        self.x, self.y = sample_training_batch(
            spec, max(MIN_EXAMPLE_COUNT, estimate_max_traced_examples(spec, 20_000))
        )
        trace = network.forward(self.x, Context(training=True, seeds=[spec.seed], steps=[0]))
        delta = spec.output_head.loss.compute_delta(trace.values[-1], self.y) / self.y.shape[-1]
        self.deltas = network.backward(trace, delta)  # from the output to the input
        self.values = trace.values
        self.gradient = network.gradient[0] * spec.ablation_mask
