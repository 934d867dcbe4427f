"""θ, auxiliary problems and the estimator: matrices in, matrices out."""
