"""`catalog mcp`: the answers as tools for AI assistants. Only `server.py` needs the `mcp` extra."""
