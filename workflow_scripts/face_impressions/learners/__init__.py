"""From features to predicted ratings."""
