"""The server: routes, over services, over the graph. It keeps no state of its own."""
