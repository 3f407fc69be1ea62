"""Requests, replies and policy: the types that API, client and CLI share. No I/O."""
