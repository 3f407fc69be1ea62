"""One module for each area. Each exposes a `router`."""
