"""The calls into `rewrite_core` that the API, the pages and the CLI share."""
