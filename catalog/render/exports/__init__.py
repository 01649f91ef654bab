"""The catalog as CSV, Excel and JSON."""
