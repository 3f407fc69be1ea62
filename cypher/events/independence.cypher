// Clauses: what could make `authority`, or $caller, less than independent of `claim`.
//
// Binds `own_work`, `depends_on_claim`, `shared` and `refuted`. Unverified ancestors are searched
// up to the first verified one, because whatever lies above it has been checked.
CALL (claim) {
  MATCH (claim)-[link:WAS_DERIVED_FROM WHERE endNode(link).integrity <> 'VERIFIED']->*(ancestor)
  WITH DISTINCT ancestor
  RETURN collect(ancestor) AS unverified
}
CALL (authority) {
  MATCH (authority)-[link:WAS_DERIVED_FROM|WAS_GENERATED_BY|AGAINST
    WHERE coalesce(endNode(link).integrity <> 'VERIFIED', false) OR endNode(link):Verification
  ]->*(ancestor)
  WITH DISTINCT ancestor
  RETURN collect(ancestor) AS unverified_basis
}
CALL (authority) {
  MATCH (authority)-[:WAS_DERIVED_FROM|WAS_GENERATED_BY|AGAINST*]->(basis)
  WITH DISTINCT basis
  RETURN collect(basis) AS whole_basis
}
CALL (claim) {
  MATCH (claim)-[:WAS_DERIVED_FROM*0..]->(ancestor)
  WITH DISTINCT ancestor
  MATCH (ancestor)<-[:CHECKED]-(verification:Verification {result: 'refuted'})
  WHERE {{rules/verification_stands}}
  RETURN head(collect(ancestor)) AS refuted
}
WITH *, claim IN whole_basis AS depends_on_claim,
  head([ancestor IN unverified_basis WHERE ancestor IN unverified]) AS shared,
  head([work IN unverified WHERE $caller IN [work.recorded_by, work.source_principal]]) AS own_work
