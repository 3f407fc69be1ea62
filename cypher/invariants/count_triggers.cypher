// Fails if this Neo4j runs no triggers.
CALL apoc.trigger.list() YIELD name
RETURN count(name) AS triggers
