"""What the API does. Each function takes the store and the caller, and checks roles."""
