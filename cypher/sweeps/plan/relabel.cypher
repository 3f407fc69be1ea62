// Accounts for each copy of $nodes that its sink would be refused if $labels tightened them.
{{sweeps/_this}}
UNWIND $nodes AS node
MATCH (member:Envelope) WHERE elementId(member) = node
CALL (sweep, member) {
  {{sweeps/_copies_and_sinks}}
  WITH *, $labels AS row, sweep.started_at AS now
  WITH *, [properties(member)] + {{rules/_requested}} AS inputs
  {{rules/_meet}}
  WITH *, labels {.*, tenant: $tenant} AS envelope
  {{sweeps/_if_refused}}
  {{sweeps/tasks/_account_for_copy}}
}
