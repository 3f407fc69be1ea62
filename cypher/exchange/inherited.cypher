// Expression: what a child inherits from `parent`. A tombstone's emptied sets are no limit.
CASE WHEN parent.erased_at IS NULL THEN properties(parent)
  ELSE parent {.*, purposes: null, allowed_sinks: null} END
