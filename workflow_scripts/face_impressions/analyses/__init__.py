"""Studies beside the main one. They use the rest of the library, which never uses them."""
