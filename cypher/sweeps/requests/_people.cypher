// Expression: the pseudonyms of whoever made `request`: as logged, or else as its work names them.
CASE WHEN EXISTS { (request)<-[:ASKED]-() }
  THEN COLLECT { MATCH (request)<-[:ASKED]-(asker) RETURN asker.subject_id AS id ORDER BY id }
  ELSE COLLECT {
    MATCH (request)<-[:MADE_UNDER]-(work) UNWIND work.subject_ids AS id RETURN DISTINCT id ORDER BY id
  } END
