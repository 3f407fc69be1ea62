// Recalls each copy of the marked members $nodes for which its sink, under policy $policy_version,
// has no purpose left.
{{sweeps/_this}}
UNWIND $nodes AS node
MATCH (member:Envelope) WHERE elementId(member) = node AND member.erased_at IS NULL
CALL (sweep, member) {
  {{sweeps/_copies_and_sinks}}
  WITH sweep, copy, sink, member AS envelope
  WHERE {{rules/_has_no_purpose_left}}
  {{sweeps/tasks/_recall_copy}}
  FINISH
}
