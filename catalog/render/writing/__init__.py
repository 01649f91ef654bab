"""Runs every output, writes what changed, and swaps the new site in."""
