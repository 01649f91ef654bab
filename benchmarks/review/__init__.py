"""Holds `catalog diff` against dbt itself: random edits to a small project are built, and the data is compared."""
