"""Turns a published catalog into pages, data files and exports, and writes them as a site."""
