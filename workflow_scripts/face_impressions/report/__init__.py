"""The figures, the HTML page and the methods text."""
