"""What is solved and what comes back: kernels, `Problem` and `Solution`."""
