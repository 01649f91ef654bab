"""The collectors, which each write one file for builds to read."""
