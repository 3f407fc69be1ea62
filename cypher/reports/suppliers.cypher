// Those of $suppliers (a `name`, and the `subject_id` that it would have) that are people.
UNWIND $suppliers AS supplier
RETURN collect(CASE
  WHEN EXISTS { MATCH (:Subject {tenant: $tenant, subject_id: supplier.subject_id}) }
    OR EXISTS { MATCH (:Agent {tenant: $tenant, name: supplier.name, kind: 'person'}) }
  THEN supplier.name END) AS people
