"""The commands that write to a dbt project: `import`, `scaffold` and `init`."""
