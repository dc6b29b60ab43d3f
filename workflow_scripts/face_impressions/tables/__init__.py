"""The one type of table, read from whatever a lab saved and written as plain CSV."""
