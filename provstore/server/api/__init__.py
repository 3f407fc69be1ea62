"""HTTP: authentication, limits, problem documents and routes."""
