// The statement that guards commits now, if any.
CALL apoc.trigger.list() YIELD name, query, paused
WHERE name = 'provstore' AND NOT paused
RETURN query
