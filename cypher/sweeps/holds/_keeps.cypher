// Expression: whether `envelope` is among the `held`, and something is left of it to keep.
CASE WHEN envelope IN held THEN envelope.erased_at IS NULL
  OR EXISTS { MATCH (envelope)<-[:COPY_OF]-(left) WHERE left.cleared_at IS NULL } ELSE false END
