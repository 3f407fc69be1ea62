// Fails if the database cannot begin a transaction.
RETURN 1 AS pulse
