// On the `system` database: makes $statement guard every commit to $database.
CALL apoc.trigger.install($database, 'provstore', $statement, {phase: 'before'})
