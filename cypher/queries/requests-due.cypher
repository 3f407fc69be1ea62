// Which requests are due or overdue, and what blocks them?
//
// An open request has a row for each sweep that it waits for, or one row with no sweep if no work
// answers it yet. Also listed: an unfinished sweep with no reference, if it is an erasure or has a
// deadline, and one that still has copies to delete after its request was closed. `days_left` is
// negative once the deadline has passed.
//
// $within_days (integer, optional): Only those due within this many days.
CALL () {
  // <sweeps/requests/_perhaps_open>
  CALL () {
    MATCH (request:Request {unsettled_in: $tenant}) RETURN request
  UNION
    MATCH (sweep:Sweep {tenant: $tenant})-[:MADE_UNDER]->(request)
    USING INDEX sweep:Sweep(state, tenant)
    WHERE sweep.state IN ['fencing', 'clearing']
    RETURN request
  UNION
    MATCH (sweep)-[notice:MUST_NOTIFY {untold_in: $tenant}]->(sink)
  USING INDEX notice:MUST_NOTIFY(untold_in)
    MATCH (sweep)-[:MADE_UNDER]->(request)
    RETURN request
  }
  // </sweeps/requests/_perhaps_open>
  WITH request WHERE
    // <sweeps/requests/_answered_at>
    reduce(first = request.ended_at, done_at IN COLLECT {
      WITH request WHERE EXISTS {
        MATCH (request)<-[:MADE_UNDER]-(work) WHERE CASE request.right
          WHEN 'portability' THEN false
          WHEN 'access' THEN work:AccessReport
          WHEN 'erasure' THEN work.kind = 'erase'
          WHEN 'rectification' THEN work.kind <> 'restrict'
          ELSE work:Sweep END
          AND (work:AccessReport OR work.state <> 'no_match'
            OR NOT true IN [(request)<-[:CHANGED]-(stated) | coalesce(stated.states_right, false)])
      } AND NOT EXISTS {
        MATCH (request)<-[:MADE_UNDER]-(sweep:Sweep) WHERE (sweep.state IN ['fencing', 'clearing']
      OR EXISTS { MATCH (sweep)-[untold:MUST_NOTIFY]->() WHERE untold.notified_at IS NULL })
      }
      MATCH (request)<-[:MADE_UNDER]-(work)
      UNWIND [coalesce(work.completed_at, work.started_at)] + [(work)-[told:MUST_NOTIFY]->() | told.notified_at] AS at
      WITH max(at) AS swept_at, min(CASE WHEN request.right = 'access' THEN work.made_at END) AS reported_at
      RETURN CASE WHEN reported_at > swept_at THEN reported_at ELSE coalesce(swept_at, reported_at) END
    } | CASE WHEN first IS NULL OR done_at < first THEN done_at ELSE first END)
    // </sweeps/requests/_answered_at>
    IS NULL
  OPTIONAL MATCH (request)<-[:MADE_UNDER]-(sweep:Sweep) WHERE
    // <sweeps/requests/_is_outstanding>
    (sweep.state IN ['fencing', 'clearing']
      OR EXISTS { MATCH (sweep)-[untold:MUST_NOTIFY]->() WHERE untold.notified_at IS NULL })
    // </sweeps/requests/_is_outstanding>
  RETURN sweep, request AS asked, request.deadline AS deadline
UNION ALL
  MATCH (sweep:Sweep {tenant: $tenant})
  USING INDEX sweep:Sweep(state, tenant)
  WHERE sweep.state IN ['fencing', 'clearing']
  OPTIONAL MATCH (sweep)-[:MADE_UNDER]->(request)
  WITH sweep, request
  WHERE (request IS NULL AND (sweep.kind = 'erase' OR sweep.deadline IS NOT NULL))
    OR (request.outcome IS NOT NULL AND
      // <sweeps/requests/_is_deleting>
      (sweep.state = 'fencing' OR EXISTS {
        MATCH (sweep)<-[:RECALLED_BY]-(copy) WHERE copy.state IN ['pending', 'failed', 'unaccounted']
      })
      // </sweeps/requests/_is_deleting>
    )
  RETURN sweep, coalesce(request, sweep) AS asked, CASE WHEN request IS NULL THEN sweep.deadline END AS deadline
}
WITH *, duration.inDays(date(), deadline).days AS days_left
WHERE $within_days IS NULL OR days_left <= $within_days
WITH *, sweep IS NOT NULL AS holds_matter
// <sweeps/_held_members>
CALL (sweep, holds_matter) {
  WITH * WHERE holds_matter AND EXISTS { (:Hold {tenant: $tenant, active: true}) }
  WITH sweep, [(sweep)<-[:REACHED_BY]-(member) | member] AS envelopes
  CALL (envelopes) {
  CALL (envelopes) {
  CALL () {
    MATCH (hold:Hold {tenant: $tenant, active: true})
    CALL (hold) { MATCH (hold)<-[:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM*0..]-(below) RETURN DISTINCT below }
    WITH below LIMIT 500
    RETURN CASE WHEN count(*) < 500 THEN collect(below) END AS few
  }
  CALL (envelopes, few) {
    UNWIND CASE WHEN few IS NULL THEN envelopes END AS start
    MATCH (start)-[:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM]->(above)
    RETURN collect(DISTINCT above) AS starts
  }
  WITH starts, coalesce(few, []) AS seen, 509 AS stride
  CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}
  WITH starts, seen + found AS seen, 23 AS stride
  CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}
  WITH starts, seen + found AS seen, 1 AS stride
  CALL (starts, seen, stride) {
  UNWIND [at IN range(0, size(starts) - 1, stride) WHERE NOT starts[at] IN seen | starts[at]] AS start
  CALL (start, seen) {
    MATCH (start)-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM WHERE NOT endNode(link) IN seen]->*(above)
    RETURN DISTINCT above
  }
  RETURN collect(DISTINCT above) AS found
}
  UNWIND seen + found AS hold
  WITH hold WHERE hold:Hold AND hold.active AND hold.tenant = $tenant
  RETURN hold
}
  CALL (hold) {
  WITH hold, hold.by_subject AS by_subject
  MATCH (hold)<-[link:HELD_BY|ABOUT|MENTIONS|WAS_DERIVED_FROM
    WHERE link.anonymised IS NULL OR NOT by_subject]-+(covered:Envelope)
  RETURN DISTINCT covered
}
  RETURN collect(DISTINCT covered) AS held
}
  UNWIND held AS envelope
  WITH envelope WHERE sweep IN [(envelope)-[:REACHED_BY]->(other) | other] AND CASE WHEN envelope IN held THEN envelope.erased_at IS NULL
  OR EXISTS { MATCH (envelope)<-[:COPY_OF]-(left) WHERE left.cleared_at IS NULL } ELSE false END
  RETURN collect(envelope) AS held_members
}
// </sweeps/_held_members>
RETURN sweep.sweep_id AS sweep_id, asked.reference AS reference, sweep.kind AS kind,
  asked.regulation AS regulation, deadline, days_left,
  // <sweeps/requests/_open_copies>
  COLLECT {
    MATCH (sweep)<-[:RECALLED_BY]-(copy:Copy) WHERE copy.state IN ['pending', 'held', 'failed', 'unaccounted']
    WITH copy.sink AS sink, copy.state AS state, count(*) AS copies ORDER BY sink, state
    RETURN toString(copies) + ' ' + state + ' in ' + sink
  }
  // </sweeps/requests/_open_copies>
  AS open_copies,
  size(held_members) AS objects_on_hold,
  // <sweeps/requests/_untold>
  COLLECT {
    MATCH (sweep)-[untold:MUST_NOTIFY]->(sink) WHERE untold.notified_at IS NULL
    RETURN DISTINCT sink.name AS name ORDER BY name
  }
  // </sweeps/requests/_untold>
  AS to_notify,
  asked.right AS right
ORDER BY deadline, reference, sweep_id
