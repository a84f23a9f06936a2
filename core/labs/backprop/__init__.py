"""The backpropagation lab: every value of one example's forward and backward pass."""
