"""Reads SQL, and is the one home of sqlglot. Nothing here is imported until a model has to be traced."""
