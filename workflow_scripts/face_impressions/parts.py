"""A feature set is arrays in named parts, each with a row a face."""

# What the fine-tune takes. Every other part is a vector for each face.
TOKENS = "tokens"
