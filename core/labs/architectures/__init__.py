"""Classic image classifiers: layer definitions, parameter counts, small trainable variants and a pretrained
ResNet-18.
"""
