// Notes on an edge how far the expiry of each of $nodes would move, in turn. A parent has not
// really moved, so its edge is read in its place. Gives that it changed nothing.
{{sweeps/_this}}
MATCH (sweep)<-[:STARTED]-(renewal:Renewal)
UNWIND $nodes AS node
CALL (sweep, renewal, node) {
  MATCH (envelope:Envelope) WHERE elementId(envelope) = node
  {{sweeps/renewals/_own}}
  WITH *, [(envelope)-[:WAS_DERIVED_FROM]->(above) | coalesce(
    head([(above)-[moved:RENEWED_BY]->(other) WHERE other = renewal | moved.expires_at]), above.expires_at)] AS limits
  WITH *, CASE envelope.kind WHEN 'declassified' THEN envelope.expires_at ELSE reduce(
    earliest = own, limit IN [envelope.fixed_expires_at] + limits |
    CASE WHEN limit < earliest THEN limit ELSE coalesce(earliest, limit) END) END AS latest
  {{sweeps/renewals/_move}}
  WITH * WHERE moves
  CREATE (envelope)-[:RENEWED_BY {former_expires_at: envelope.expires_at, expires_at: expires_at}]->(renewal)
}
RETURN 0 AS changed, count(*) AS looked_at
