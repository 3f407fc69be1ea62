// Clauses: `sweep` accounts for `copy`, and orders its deletion if it may still be there.
SET copy._lock = true REMOVE copy._lock
{{sweeps/tasks/_account_for_copy}}
SET copy += {{sweeps/tasks/_recalled}}
WITH *
