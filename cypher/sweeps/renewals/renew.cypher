// Moves the expiry of each of $nodes in turn, and of its copies as far as their sinks allow, then
// and under policy $policy_version. Gives how many envelopes it changed.
{{sweeps/_this}} WHERE sweep.state = 'fencing'
MATCH (sweep)<-[:STARTED]-(renewal:Renewal)
UNWIND $nodes AS node
CALL (sweep, renewal, node) {
  MATCH (envelope:Envelope) WHERE elementId(envelope) = node
  SET envelope._lock = true REMOVE envelope._lock
  {{sweeps/renewals/_own}}
  WITH *, {{rules/_latest_expiry}} AS latest
  {{sweeps/renewals/_move}}
  WITH renewal, envelope, own, expires_at, envelope.expires_at AS former WHERE moves
  CREATE (envelope)-[:RENEWED_BY {former_expires_at: former, expires_at: expires_at}]->(renewal)
  SET envelope.own_expires_at = own, envelope.expires_at = expires_at
  WITH envelope, expires_at
  CALL (envelope, expires_at) {
    MATCH (envelope)<-[:COPY_OF]-(copy:Copy)-[:KEPT_IN]->(former:Sink) WHERE copy.cleared_at IS NULL
    SET copy._lock = true REMOVE copy._lock
    WITH * WHERE copy.state IN ['registered', 'stored', 'expired']
    OPTIONAL MATCH (current:Sink {policy_version: $policy_version, name: copy.sink})
    WITH copy, reduce(earliest = expires_at,
      limit IN [sink IN [former, current] WHERE sink.retention_days IS NOT NULL |
        copy.registered_at + duration({days: sink.retention_days})] |
      CASE WHEN limit < earliest THEN limit ELSE earliest END) AS until
    WHERE until > copy.expires_at
    SET copy.expires_at = until, copy.state = CASE copy.state WHEN 'expired' THEN 'stored' ELSE copy.state END
  }
  RETURN 1 AS changed
}
RETURN count(changed) AS changed
