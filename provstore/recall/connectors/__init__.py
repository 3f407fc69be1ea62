"""The built-in connectors. Each module has a class and `connect(options, base)`."""
