"""Where each table lives: its name, a link to it, and how the live warehouse differs from dbt's picture."""

from catalog.enrich.warehouse.locate import add_warehouse
from catalog.enrich.warehouse.reconcile import add_reconciliation

__all__ = ["add_reconciliation", "add_warehouse"]
