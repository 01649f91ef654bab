"""What a worker does with a job."""

from catalog.enrich.lineage.jobs import Job, Trace
from catalog.enrich.lineage.sql.trace import trace


def work(job: Job) -> Trace:
    if job.template is None:
        return trace(job)
    from catalog.enrich.lineage.jinja import render

    return render(job.sql, job.template)
