"""The scale of every rating and prediction."""

LOWEST, HIGHEST = SCALE = (0.0, 100.0)
