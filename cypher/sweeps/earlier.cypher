// The first sweep that was asked for in the same terms and has done all that this one would.
{{sweeps/_this}}
MATCH (earlier:Sweep {tenant: $tenant, terms_digest: sweep.terms_digest})
WHERE earlier <> sweep AND earlier.standing AND NOT sweep.kind IN {{kinds.renews}}
  AND NOT EXISTS {
    MATCH (sweep)<-[:REACHED_BY|RECALLED_BY]-(taken)
    WHERE NOT earlier IN [(taken)-[:REACHED_BY|RECALLED_BY]->(other) | other]
  }
  AND NOT EXISTS {
    MATCH (sweep)<-[:SELECTED_BY]-(subject:Subject) WHERE subject.readmitted_at >= earlier.started_at
  }
RETURN earlier.sweep_id AS sweep_id ORDER BY earlier.started_at LIMIT 1
