"""`catalog impact`: what depends on a column or a table, as a report."""
