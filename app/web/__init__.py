"""HTML pages, static assets and HTTP middleware."""
