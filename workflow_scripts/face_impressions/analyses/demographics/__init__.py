"""Perceived demographics as directions in a space, and edits along such directions."""
