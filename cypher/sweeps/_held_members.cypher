// Clause: binds `held_members`, those of `sweep` that a hold covers, unless nothing is left of them
// to keep. There are none unless `holds_matter`.
CALL (sweep, holds_matter) {
  WITH * WHERE holds_matter AND EXISTS { (:Hold {tenant: $tenant, active: true}) }
  WITH sweep, [(sweep)<-[:REACHED_BY]-(member) | member] AS envelopes
  {{sweeps/holds/_held}}
  UNWIND held AS envelope
  WITH envelope WHERE sweep IN [(envelope)-[:REACHED_BY]->(other) | other] AND {{sweeps/holds/_keeps}}
  RETURN collect(envelope) AS held_members
}
