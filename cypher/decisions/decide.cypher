// Decides each of $requests, which ask whether $sink may see objects for $purpose, and records that.
//
// $object_ids are all that they name, sorted. A request has its `scope` and its `rows`. A row has
// the `position` of its object among those, perhaps a `copy` to register, and `unlisted` if it is
// only a field that the sink does not list. Envelopes are locked before they are read, so a sweep
// either finds the copy or has already made this a denial. A repeated request is decided afresh;
// its reply is empty if its `disclosure_id` is another request's, or its lease has ended.
CYPHER replan=skip
MATCH (sink:Sink {policy_version: $policy_version, name: $sink})
CALL () {
  UNWIND $object_ids AS id
  OPTIONAL MATCH (envelope:Envelope {tenant: $tenant, object_id: id})
  SET envelope._lock = true REMOVE envelope._lock
  RETURN collect({object_id: id, envelope: envelope, state: properties(envelope)}) AS locked
}
WITH *, properties(sink) AS terms, CASE WHEN sink.diagnostic THEN head(COLLECT {
  MATCH (open:Window {tenant: $tenant, sink: $sink}) WHERE open.ends_at > datetime()
  RETURN open.window_id ORDER BY open.ends_at DESC
}) END AS window_id
UNWIND $requests AS request
CALL (request, locked, sink, terms, window_id) {
  WITH [row IN request.rows WHERE locked[row.position].envelope IS NULL | locked[row.position].object_id] AS unknown_ids
  MERGE (disclosure:Disclosure {tenant: $tenant, disclosure_id: request.disclosure_id})
    ON CREATE SET disclosure += {
      sink: $sink, purpose: $purpose, policy_version: $policy_version, requested_by: $caller,
      observe_only: $observe_only, window_id: window_id, request_digest: request.digest,
      unknown_ids: unknown_ids, unknown_count: nullif(size(unknown_ids), 0),
      decided_at: datetime(), lease_until: datetime() + duration({seconds: $lease_seconds})
    }
  WITH disclosure, EXISTS { (disclosure)-[:TO]->() } AS repeated
  WHERE disclosure.request_digest = request.digest AND disclosure.lease_until >= datetime()
  CALL (request, disclosure, sink, repeated) {
    WITH * WHERE NOT repeated
    CREATE (disclosure)-[:TO]->(sink)
    WITH * UNWIND request.scope AS id
    MATCH (subject:Subject {tenant: $tenant, subject_id: id})
    CREATE (disclosure)-[:SCOPED_TO]->(subject)
  }
  CALL (request, locked, disclosure, sink, terms, window_id, repeated) {
    CALL (request, locked, terms, window_id) {
      UNWIND request.rows AS row
      WITH row, locked[row.position].state AS envelope, terms AS sink, $purpose AS purpose,
        request.scope AS scope, window_id IS NOT NULL AND (row.copy IS NOT NULL OR $provisional) AS window_open
      {{rules/_decide}}
      RETURN collect(CASE WHEN decision = 'ALLOW' AND row.unlisted
        THEN ['DENY', 'field-not-listed'] ELSE [decision, reason] END) AS outcomes
    }
    WITH *, $together AND any(outcome IN outcomes WHERE outcome[0] <> 'ALLOW') AS is_stopped
    UNWIND range(0, size(outcomes) - 1) AS index
    WITH request.rows[index] AS row, outcomes[index] AS outcome, is_stopped
    WITH *, locked[row.position].envelope AS envelope, locked[row.position].state AS state
    WITH *, envelope IS NOT NULL AND NOT $provisional
      AND ((outcome[0] = 'ALLOW' AND NOT is_stopped) OR $observe_only) AS released
    CALL (row, envelope, sink, disclosure, released) {
      WITH * WHERE released AND row.copy IS NOT NULL
      {{decisions/_register_copy}}
    }
    WITH envelope, state, copy_id, released AND obstacle IS NULL AS released,
      CASE WHEN obstacle IS NULL THEN outcome[0] ELSE 'DENY' END AS decision,
      coalesce(obstacle, outcome[1]) AS reason
    FOREACH (_ IN CASE
        WHEN envelope IS NULL THEN []
        WHEN repeated AND EXISTS { (disclosure)-[:DECIDED {reason: reason, released: released}]->(envelope) } THEN []
        ELSE [1] END |
      CREATE (disclosure)-[:DECIDED {
        decision: decision, reason: reason, released: released, copy_id: copy_id
      }]->(envelope))
    // The verifiers' queue is read from these, so that repeated decisions do not lengthen it.
    FOREACH (_ IN CASE decision WHEN 'QUARANTINE' THEN [1] END |
      MERGE (envelope)-[:QUARANTINED]->(entry:Quarantine {tenant: $tenant, sink: $sink, purpose: $purpose})
        ON CREATE SET entry.since = disclosure.decided_at)
    RETURN collect([
      decision, reason, copy_id, state.sensitivity, state.integrity, coalesce(state.canary_ids, []), state.version
    ]) AS decisions
  }
  RETURN collect([decisions, window_id, toString(disclosure.lease_until)]) AS reply
}
RETURN collect(reply) AS replies
