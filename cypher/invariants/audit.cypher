// Up to $limit breaches in the present state of the whole graph.
CALL () {
  MATCH (envelope:Envelope)
  UNWIND {{invariants/unlabelled}} AS fault
  RETURN 'unlabelled' AS rule, envelope, null AS parent, 'it lacks a valid ' + fault AS detail
UNION ALL
  MATCH (child:Envelope)-[link:WAS_DERIVED_FROM]->(parent)
  UNWIND CASE WHEN parent:Envelope THEN {{invariants/edge}} ELSE ['parent'] END AS fault
  RETURN CASE fault
      WHEN 'integrity' THEN 'promotion-without-event'
      WHEN 'status' THEN 'live-child-of-dead-parent'
      WHEN 'tenant' THEN 'across-tenants'
      WHEN 'cycle' THEN 'cycle'
      ELSE 'looser-than-parent' END AS rule,
    child AS envelope, parent, 'its ' + fault + ' does not follow from the parent' AS detail
UNION ALL
  MATCH (envelope:Envelope)-[link:ABOUT|MENTIONS]->(subject:Subject)
  UNWIND {{invariants/subject_link}} AS fault
  WITH * WHERE NOT EXISTS { (subject)-[:SELECTED_BY]->(:Sweep {state: 'fencing'}) }
  RETURN 'subject-unprotected' AS rule, envelope, null AS parent,
    'a subject enters here, and its ' + fault + ' does not allow for that' AS detail
UNION ALL
  MATCH (envelope:Envelope)
  WHERE envelope.subject_ids <> [] AND envelope.status <> 'ERASED'
  WITH envelope, [(envelope)-[:ABOUT]->(subject) | [subject.subject_id]]
    + [(envelope)-[:WAS_DERIVED_FROM]->(parent) | parent.subject_ids] AS origins
  WHERE any(id IN envelope.subject_ids WHERE none(ids IN origins WHERE id IN ids))
    AND NOT EXISTS { (envelope)-[:REACHED_BY]->(:Sweep {kind: 'reclassify'}) }
  RETURN 'subject-unlinked' AS rule, envelope, null AS parent,
    'it lists a subject from whom no edge leads here' AS detail
UNION ALL
  MATCH (envelope:Envelope)
  WHERE size(envelope.parent_ids) > COUNT { (envelope)-[:WAS_DERIVED_FROM]->() }
  RETURN 'lineage-removed' AS rule, envelope, null AS parent,
    'it has fewer edges than `parent_ids`' AS detail
UNION ALL
  // Depth grows along every recorded edge, so any cycle holds an edge along which it does not.
  MATCH (child:Envelope)-[:WAS_DERIVED_FROM]->(parent:Envelope)
  WHERE child <> parent AND NOT coalesce(child.depth > parent.depth, false)
  CALL (child, parent) {
    MATCH way = shortestPath((parent)-[:WAS_DERIVED_FROM*]->(child))
    RETURN length(way) + 1 AS steps
  }
  RETURN 'cycle' AS rule, child AS envelope, parent,
    'it is its own ancestor, in ' + toString(steps) + ' steps' AS detail
UNION ALL
  MATCH (envelope:Envelope)-[:WAS_GENERATED_BY]->(verification:Verification)-[:AGAINST]->(parent)
  WHERE envelope.status IN ['ACTIVE', 'RESTRICTED_USE'] AND NOT {{rules/verification_stands}}
    AND NOT EXISTS { (envelope)-[:SPARED_BY]->() }
    AND NOT EXISTS { (verification)-[:SELECTED_BY]->(:Sweep {state: 'fencing'}) }
  RETURN 'trust-without-basis' AS rule, envelope, parent,
    'the verification that raised it has fallen' AS detail
UNION ALL
  MATCH (sweep:Sweep {standing: true})<-[:REACHED_BY]-(envelope:Envelope)
  WHERE {{rules/status_rank}}[envelope.status] < {{rules/status_rank}}[sweep.effect]
  RETURN 'revived' AS rule, envelope, null AS parent,
    'sweep ' + sweep.sweep_id + ' made it ' + sweep.effect AS detail
UNION ALL
  MATCH (sweep:Sweep {standing: true})<-[:REACHED_BY]-(parent)<-[link:WAS_DERIVED_FROM]-(envelope)
  WHERE sweep.kind IN ['erase', 'revoke', 'restrict']
    AND NOT (sweep.by_subject AND link.anonymised IS NOT NULL)
    AND {{rules/status_rank}}[envelope.status] < {{rules/status_rank}}[sweep.effect]
    AND NOT EXISTS { (envelope)-[:REACHED_BY|SPARED_BY]->(sweep) }
  RETURN 'escaped-sweep' AS rule, envelope, parent,
    'sweep ' + sweep.sweep_id + ' reached its parent and not it' AS detail
}
// A sweep that is under way has reached some parents and not yet their children.
WITH * WHERE parent IS NULL OR NOT EXISTS {
  MATCH (parent)-[:REACHED_BY|SELECTED_BY]->(sweep:Sweep) WHERE sweep.state IN ['fencing', 'lifting']
}
RETURN rule, toStringOrNull(envelope.tenant) AS tenant,
  toStringOrNull(envelope.object_id) AS object_id,
  toStringOrNull(parent.object_id) AS parent_id, detail
LIMIT $limit
