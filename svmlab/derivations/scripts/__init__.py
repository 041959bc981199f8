"""The derivations themselves. Each function writes its steps into a `Proof`."""
