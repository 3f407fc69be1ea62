// Keeps $sealed under $key_hash for $seconds. Drafts that have ended are removed.
CALL () {
  MATCH (ended:Draft) WHERE ended.ends_at < datetime()
  WITH ended LIMIT 100
  DELETE ended
}
MERGE (draft:Draft {key_hash: $key_hash})
SET draft.sealed = $sealed, draft.ends_at = datetime() + duration({seconds: $seconds})
