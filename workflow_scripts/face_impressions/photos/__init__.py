"""Listing photos, finding the one that a label means, and naming what is made from them."""
