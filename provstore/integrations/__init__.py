"""Governed wrappers for other frameworks. Each needs its extra, and an open scope."""
