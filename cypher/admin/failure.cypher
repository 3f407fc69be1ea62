// Why $database has failed; no row if it has not. Runs on `system`.
SHOW DATABASES YIELD name, statusMessage
WHERE name = toLower($database) AND statusMessage <> ''
RETURN statusMessage AS message
