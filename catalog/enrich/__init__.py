"""Adds what follows from the artifacts: lineage, history, health and the state of the warehouse."""
