"""A lab's own photos and ratings: what their files mean, and the cells that they give."""
