"""How much of an impression is the photo, and how much the face."""
