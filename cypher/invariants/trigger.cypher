// Runs before every commit, whoever makes it, and aborts one that breaks an invariant.
//
// APOC supplies the parameters. A new edge is judged by its two ends and a changed node by its old
// and new values, so the cost follows the transaction's size and never a hub's.

CYPHER replan=skip
// Deletions come first, because reading a deleted node throws.
CALL apoc.util.validate(
  any(label IN ['Envelope', 'Activity', 'Verification', 'Declassification', 'Renewal', 'Disclosure']
    WHERE coalesce($removedLabels[label], []) <> []),
  'provstore: envelopes, activities and events are never deleted', [])
CALL apoc.util.validate(
  any(label IN ['Sweep', 'Copy'] WHERE coalesce($removedLabels[label], []) <> []),
  'provstore: sweeps and copies are never deleted', [])
CALL apoc.util.validate(
  any(subject IN coalesce($removedLabels.Subject, []) WHERE NOT subject IN $deletedNodes),
  'provstore: a subject never loses its label', [])
CALL () {
  UNWIND $deletedRelationships AS link
  WITH link WHERE CASE
    WHEN type(link) IN ['ABOUT', 'MENTIONS'] THEN startNode(link).status <> 'ERASED'
    ELSE type(link) IN ['WAS_DERIVED_FROM', 'WAS_GENERATED_BY', 'USED', 'WAS_ATTRIBUTED_TO',
      'WAS_ASSOCIATED_WITH', 'ACTED_ON_BEHALF_OF', 'CHECKED', 'AGAINST', 'DECIDED', 'TO', 'COPY_OF',
      'EXPORTED', 'SELECTED_BY', 'REACHED_BY', 'SPARED_BY', 'RECALLED_BY', 'MUST_NOTIFY', 'HELD_BY', 'RENEWED_BY'] END
  CALL apoc.util.validate(true, 'provstore: a %s edge is never removed', [type(link)])
}

CALL () {
  UNWIND $assignedLabels.Envelope AS envelope
  WITH {{invariants/_unlabelled}} AS faults WHERE faults <> []
  CALL apoc.util.validate(true, 'provstore: an envelope lacks a valid %s', [faults])
}

CALL apoc.util.validate(
  any(event IN coalesce($assignedLabels.Verification, []) + coalesce($assignedLabels.Declassification, [])
    + coalesce($assignedLabels.Renewal, []) WHERE NOT event IN $createdNodes),
  'provstore: an earlier node never becomes an event', [])

CALL () {
  UNWIND $createdRelationships AS link
  WITH link, startNode(link) AS child, endNode(link) AS parent
  WITH link, child, parent, child AS envelope, parent AS subject
  WITH link, CASE type(link)
    WHEN 'WAS_DERIVED_FROM' THEN CASE
      WHEN NOT (child:Envelope AND parent:Envelope) THEN ['an end that is no envelope']
      WHEN {{invariants/_closes_cycle}} THEN ['cycle']
      ELSE {{invariants/_edge}} END
    WHEN 'ABOUT', 'MENTIONS' THEN {{invariants/_subject_link}}
    // An event excuses the one envelope that it made, and is no licence for later ones.
    WHEN 'WAS_GENERATED_BY' THEN CASE
      WHEN parent:Verification|Declassification AND NOT parent IN $createdNodes THEN ['an earlier event'] END
    WHEN 'RENEWED_BY' THEN CASE
      WHEN NOT EXISTS { (parent:Renewal)-[:STARTED]->(:Sweep {state: 'fencing'}) } THEN ['an earlier event']
      WHEN child.tenant <> parent.tenant THEN ['tenant'] END
    WHEN 'STARTED' THEN CASE WHEN child:Renewal AND NOT child IN $createdNodes THEN ['an earlier event'] END
    WHEN 'USED', 'WAS_ASSOCIATED_WITH', 'CHECKED', 'AGAINST', 'TO' THEN CASE
      WHEN NOT child:Verification|Declassification|Disclosure THEN []
      WHEN NOT child IN $createdNodes THEN ['an earlier event']
      WHEN child.tenant <> parent.tenant THEN ['tenant']
      WHEN type(link) = 'AGAINST' AND EXISTS {
        MATCH (child)<-[:WAS_GENERATED_BY]-(raised) WHERE raised.status IN ['ACTIVE', 'RESTRICTED_USE']
          AND ({{rules/_integrity_rank}}[parent.integrity] < {{rules/_integrity_rank}}[raised.integrity]
            OR parent.status = 'REVOKED')
      } THEN ['integrity'] END
  END AS faults WHERE faults <> []
  CALL apoc.util.validate(true, 'provstore: a new %s edge loosens or changes %s', [type(link), faults])
}

CALL () {
  UNWIND [$assignedRelationshipProperties, $removedRelationshipProperties] AS changes
  UNWIND keys(changes) AS key
  UNWIND changes[key] AS change
  WITH change.relationship AS link WHERE NOT link IN $createdRelationships
  WITH link WHERE type(link) IN ['WAS_DERIVED_FROM', 'DECIDED', 'RENEWED_BY']
  CALL apoc.util.validate(true, 'provstore: a %s edge is never edited', [type(link)])
}

CALL () {
  UNWIND [$assignedNodeProperties, $removedNodeProperties] AS changes
  UNWIND keys(changes) AS key
  UNWIND [change IN changes[key] WHERE NOT change.node IN $createdNodes] AS change
  WITH key, change, change.node AS child WHERE NOT child IN $deletedNodes
  CALL apoc.util.validate(
    child:Verification|Declassification|Renewal|Disclosure, 'provstore: an event is never edited', [])
  // Sweeps find their members by these.
  CALL apoc.util.validate(
    child:Subject|Agent|Activity AND key IN ['tenant', 'subject_id', 'name', 'activity_id', 'run_id']
      AND change.old IS NOT NULL AND NOT coalesce(change.old = change.new, false),
    'provstore: a stored %s is never rewritten', [key])
  WITH * WHERE child:Envelope
  // The envelope's own past stands in for a parent.
  WITH key, change, child, child AS envelope, {
    sensitivity: CASE key WHEN 'sensitivity' THEN change.old END,
    integrity: CASE key WHEN 'integrity' THEN change.old END,
    purposes: CASE key WHEN 'purposes' THEN change.old END,
    allowed_sinks: CASE key WHEN 'allowed_sinks' THEN change.old END,
    expires_at: CASE key WHEN 'expires_at' THEN change.old END,
    subject_ids: CASE key WHEN 'subject_ids' THEN change.old END,
    many_subjects: CASE key WHEN 'many_subjects' THEN change.old END,
    canary_ids: CASE key WHEN 'canary_ids' THEN change.old END,
    withdrawn_purposes: CASE key WHEN 'withdrawn_purposes' THEN change.old END,
    stale: CASE key WHEN 'stale' THEN change.old END
  } AS parent
  WITH key, CASE
    WHEN key = 'status' THEN coalesce(
      {{rules/_status_rank}}[toStringOrNull(child.status)] >= {{rules/_status_rank}}[change.old]
        OR [change.old, child.status] = ['RESTRICTED_USE', 'ACTIVE'], false)
    WHEN key IN ['tenant', 'object_id', 'created_at', 'recorded_by', 'source_principal']
      THEN coalesce(change.old = change.new, false)
    WHEN key = 'kind' THEN coalesce([change.old, change.new] = ['source', 'derived'], false)
    WHEN key = 'parent_ids' THEN coalesce(change.new[..size(change.old)] = change.old, false)
    WHEN key IN ['own_expires_at', 'fixed_expires_at'] THEN coalesce(change.new IS :: ZONED DATETIME NOT NULL
      AND (change.old IS NULL OR change.new <= change.old OR (key = 'own_expires_at' AND {{invariants/_is_renewed}})), false)
    WHEN NOT key IN keys(parent) THEN true
    WHEN {{invariants/_unlabelled}} <> [] THEN false
    WHEN child.status = 'ERASED' AND key IN ['subject_ids', 'many_subjects', 'canary_ids'] THEN true
    WHEN {{rules/_loosened}} = [] THEN true
    WHEN key = 'expires_at' THEN {{invariants/_is_renewed}}
    WHEN key = 'withdrawn_purposes' THEN none(name IN {{rules/_still_withdrawn}}
      WHERE name IN change.old AND NOT name IN coalesce(child.withdrawn_purposes, []))
    ELSE false
  END AS legal WHERE NOT legal
  CALL apoc.util.validate(true, 'provstore: a stored %s is never loosened or rewritten', [key])
}
RETURN true
