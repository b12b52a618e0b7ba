"""Models that are fitted on request: mixed models and ex-Gaussian distributions."""
