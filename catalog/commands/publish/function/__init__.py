"""The Lambda function that serves a published site.

It uses the standard library and the runtime's boto3, and nothing else of catalog. These modules are joined into one
file to be deployed, so they import names from each other with `from … import`, and no two define the same name.
"""
