// Expression: the changes to `copy` when `sweep` recalls it.
//
// A write that is still under its lease is waited for. Where the server can read the store, the
// application's word that it deleted a copy is checked, and an erasure trusts no earlier reading.
CASE
  WHEN copy.state IN ['stored', 'expired'] THEN {state: 'pending', due_at: datetime(), control_at: null}
  WHEN copy.state = 'unaccounted' AND copy.lease_id IS NULL THEN {due_at: datetime()}
  WHEN copy.state = 'registered' THEN {state: 'pending', due_at: copy.lease_until}
  WHEN copy.state = 'overwritten' THEN {state: 'attested', statement: 'overwritten'}
  WHEN copy.cleared_at IS NULL OR copy.encrypted_locator IS NULL OR copy.lease_id IS NOT NULL THEN {}
  WHEN CASE copy.state
      WHEN 'attested' THEN copy.statement = 'deleted by the application' OR copy.missed_at IS NOT NULL
      ELSE sweep.kind = 'erase' END AND {{sweeps/tasks/_is_read_by_server}}
    THEN {due_at: datetime(), recheck_asked_at: datetime()}
  ELSE {} END
