// Clauses: binds the `own` limit that `renewal`, carried out by `sweep`, gives `envelope`.
WITH *, {{rules/_own_expiry}} AS former_own, [(envelope)-[:SELECTED_BY]->(other) | other] AS selecting
WITH *, CASE WHEN sweep IN selecting AND former_own < renewal.until THEN renewal.until ELSE former_own END AS own
