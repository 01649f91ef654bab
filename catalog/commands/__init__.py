"""What the commands do beyond building a site. Each starts from the steps in `catalog.pipeline`."""
