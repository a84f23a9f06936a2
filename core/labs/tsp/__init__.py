"""The traveling salesman problem on a Hopfield network."""
