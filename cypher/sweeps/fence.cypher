// Makes $nodes members of the sweep: each is locked and given the sweep's effect, and its copies
// are recalled.
{{sweeps/_this}}
UNWIND $nodes AS node
MATCH (envelope:Envelope) WHERE elementId(envelope) = node
CALL (sweep, envelope) {
  SET envelope._lock = true REMOVE envelope._lock
  WITH * WHERE none(other IN [(envelope)-[:REACHED_BY]->(other) | other] WHERE other = sweep)
  CREATE (envelope)-[:REACHED_BY]->(sweep)
  SET envelope += CASE
    WHEN sweep.kind IN {{kinds.marks_stale}} THEN {stale: true}
    WHEN sweep.kind IN {{kinds.withdraws}} AND sweep.standing THEN {withdrawn_purposes: {{sweeps/withdrawals/_marks}}}
    WHEN sweep.standing AND {{rules/_status_rank}}[sweep.effect] > {{rules/_status_rank}}[envelope.status]
      THEN {status: sweep.effect}
    ELSE {} END
  {{sweeps/_fenced_copies}}
  {{sweeps/tasks/_recall_copy}}
  FINISH
}
