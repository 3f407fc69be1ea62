"""Clearing copies from stores: the worker, its connectors, and checking receipts."""
