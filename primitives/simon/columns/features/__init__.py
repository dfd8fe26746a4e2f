"""The inputs of the networks. A released feature version is frozen."""
