"""One module for each group of commands. Each exposes a Typer `app`."""
