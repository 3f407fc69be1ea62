"""What people read in the console: searches, lists, the duties that are due, and details."""
