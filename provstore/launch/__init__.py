"""Running provstore on this machine: a private Neo4j, the API process, backups and checks."""
