"""Gives each node one status, from its own results and from those upstream."""

from catalog.enrich.health.spread import add_health, hide_causes

__all__ = ["add_health", "hide_causes"]
