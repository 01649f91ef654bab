"""What a worker does with a job. Importing this module does not import sqlglot, which only workers need."""

from importlib import import_module

from catalog.enrich.lineage.jobs import Job, Trace


def prepare() -> None:
    """Imports sqlglot ahead, so that it does not count against the first job's time."""
    import_module("catalog.enrich.lineage.sql.trace")


def work(job: Job) -> Trace:
    if job.template is None:
        from catalog.enrich.lineage.sql.trace import trace

        return trace(job)
    from catalog.enrich.lineage.jinja import render

    return render(job.sql, job.template)
