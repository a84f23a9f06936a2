"""A minimal lab, which tests copy to core/labs/toy.

Tests must not import its `spec` module, which would register the `toy` kind in the test process.
"""
