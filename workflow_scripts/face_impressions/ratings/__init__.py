"""Rating tables, cell statistics, loss weights, noise ceilings and splits."""
