// Accounts for each copy of $nodes for which the withdrawal would leave its sink no purpose.
{{sweeps/_this}}
UNWIND $nodes AS node
MATCH (member:Envelope) WHERE elementId(member) = node AND member.erased_at IS NULL
CALL (sweep, member) {
  {{sweeps/_copies_and_sinks}}
  WITH *, member AS envelope
  WITH sweep, copy, sink, envelope {.purposes, withdrawn_purposes: {{sweeps/withdrawals/_marks}}} AS envelope
  WHERE {{rules/_has_no_purpose_left}}
  {{sweeps/tasks/_account_for_copy}}
}
