// Clauses: tightens `envelope` by the request `row`, made at `now`.
SET envelope._lock = true REMOVE envelope._lock
WITH *, [properties(envelope)] + {{rules/requested}} AS inputs
{{rules/meet}}
SET envelope += labels
