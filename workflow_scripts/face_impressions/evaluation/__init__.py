"""Metrics, intervals and the published scores."""
