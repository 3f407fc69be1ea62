// What the sweep named, what people have attested, and who told each recipient.
{{sweeps/_this}}
RETURN sweep {
  .agent, .run_id, .replacement_id, .lifted_by, lifted_at: toString(sweep.lifted_at),
  object_ids: COLLECT {
    WITH sweep WHERE NOT sweep.by_subject AND coalesce(sweep.agent, sweep.run_id) IS NULL
    MATCH (sweep)<-[:SELECTED_BY]-(named:Envelope) RETURN named.object_id AS id ORDER BY id
  }
} AS asked, COLLECT {
  MATCH (sweep)<-[:RECALLED_BY]-(copy {state: 'attested'})
  WITH copy.sink AS sink, copy.statement AS statement, copy.attested_by AS by, count(*) AS copies,
    max(copy.cleared_at) AS at
  RETURN {sink: sink, statement: statement, attested_by: by, copies: copies, attested_at: toString(at)} ORDER BY at
} AS attestations, COLLECT {
  MATCH (sweep)-[notice:MUST_NOTIFY]->(sink) WHERE notice.notified_at IS NOT NULL
  RETURN {sink: sink.name, told_by: notice.notified_by, told_at: toString(notice.notified_at)}
  ORDER BY notice.notified_at
} AS told
