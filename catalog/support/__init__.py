"""Plumbing that knows nothing of dbt: errors, files, wording, the cache, workers and AWS."""
