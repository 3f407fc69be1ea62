// Clauses: of the first $examined rows of `envelope`, gives their number and the newest $limit that
// meet every term that is not null.
WITH envelope LIMIT $examined
WITH envelope, ($start IS NULL OR envelope.object_id STARTS WITH $start)
  AND ($step IS NULL OR envelope.transform STARTS WITH $step)
  AND ($agent IS NULL OR envelope.source_principal STARTS WITH $agent)
  AND ($since IS NULL OR envelope.created_at >= datetime($since))
  AND ($before IS NULL OR envelope.created_at < datetime($before))
  AND ($run IS NULL
    OR true IN [(envelope)-[:WAS_GENERATED_BY]->(made) | made.run_id STARTS WITH $run]) AS is_wanted
ORDER BY envelope.created_at DESC, size(envelope.object_id), envelope.object_id
WITH count(*) AS examined, collect(DISTINCT CASE WHEN is_wanted THEN envelope END)[..$limit] AS found
RETURN examined, [envelope IN found | {{reports/search/_object}}] AS objects
