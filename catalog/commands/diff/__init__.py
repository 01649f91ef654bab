"""What changed between two sets of artifacts, and what that affects. The "sides" are the old and the new artifacts.

`catalog diff` has no warehouse, so it infers from the code what a build would show. `catalog review` uses the same
inference to choose which tables to compare, and to separate an edit from what differs between any two runs.
"""
