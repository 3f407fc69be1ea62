// Notes that $caller has told $sink of the sweep.
{{sweeps/_this}}
MATCH (sweep)-[notice:MUST_NOTIFY]->(sink:Sink) WHERE sink.name = $sink
SET notice.notified_at = coalesce(notice.notified_at, datetime()),
  notice.notified_by = coalesce(notice.notified_by, $caller), notice.untold_in = null
RETURN count(*) AS found
