"""One plain status for each node, what is wrong now, and how well the project is looked after."""

from catalog.enrich.health.spread import add_health, hide_causes

__all__ = ["add_health", "hide_causes"]
