"""Reads one project's artifacts. Only this package sees dbt's JSON."""
