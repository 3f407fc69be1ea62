// Tightens the fenced members $nodes by $labels, and recalls each copy that its sink, under policy
// $policy_version, would now be refused.
{{sweeps/_this}}
UNWIND $nodes AS node
MATCH (member:Envelope) WHERE elementId(member) = node
CALL (sweep, member) {
  WITH sweep, member AS envelope, $labels AS row, sweep.started_at AS now
  {{sweeps/_tighten}}
}
CALL (sweep, member) {
  {{sweeps/_copies_and_sinks}}
  SET copy.expires_at = CASE WHEN copy.expires_at <= member.expires_at THEN copy.expires_at
    ELSE coalesce(member.expires_at, copy.expires_at) END
  WITH *, member AS envelope
  {{sweeps/_if_refused}}
  {{sweeps/tasks/_recall_copy}}
  FINISH
}
