// Spares those of $nodes that are the sweep's replacement or descend from it, and gives them.
{{sweeps/_this}}
MATCH (sweep)-[:REPLACED_WITH]->(replacement)
MATCH (replacement)<-[:WAS_DERIVED_FROM*0..]-(envelope)
WITH DISTINCT sweep, envelope
WHERE elementId(envelope) IN $nodes
// MERGE would lock the envelope, also in a dry run.
FOREACH (_ IN CASE WHEN NOT sweep IN [(envelope)-[:SPARED_BY]->(other) | other] THEN [1] END |
  CREATE (envelope)-[:SPARED_BY]->(sweep))
RETURN collect(elementId(envelope)) AS nodes
