"""Answers questions about a catalog."""
