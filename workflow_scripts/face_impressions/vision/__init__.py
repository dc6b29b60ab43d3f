"""From an image file to a feature vector."""
