// How many objects are in quarantine in $state, and the $limit rows that have waited longest.
CALL () {
  {{queries/quarantine}}
}
RETURN count(DISTINCT object_id) AS objects, collect({
  object_id: object_id, sink: sink, why: why, checks: checks, step: transform,
  agent: source_principal, since: toString(since)
})[..$limit] AS rows
