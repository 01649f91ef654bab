"""Page models: everything that a page says, decided in Python, for thin templates to lay out."""
