// What is kept under $key_hash, until it ends.
MATCH (draft:Draft {key_hash: $key_hash}) WHERE draft.ends_at > datetime()
RETURN draft.sealed AS sealed
