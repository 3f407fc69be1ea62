// Selects those of $subject_ids that are known, and bars nobody.
{{sweeps/_this}}
UNWIND $subject_ids AS id
MATCH (subject:Subject {tenant: $tenant, subject_id: id})
CREATE (subject)-[:SELECTED_BY]->(sweep)
