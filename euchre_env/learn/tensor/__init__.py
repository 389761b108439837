"""Games that are played where the tensors are, on a CPU or a GPU."""
