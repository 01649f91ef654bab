"""What changed between two sets of artifacts, and what that affects."""
