"""Training text models. Only the modules of the two networks need TensorFlow."""
