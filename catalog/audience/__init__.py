"""Decides what one audience may see: selects it, points its links at the site, and redacts it."""
