// Clause: the open copies of the envelopes `held` wait.
CALL (held) {
  UNWIND held AS envelope
  MATCH (envelope)<-[:COPY_OF]-(copy:Copy) WHERE copy.state IN ['pending', 'failed']
  SET copy._lock = true REMOVE copy._lock
  WITH copy WHERE {{sweeps/holds/_can_wait}}
  SET copy += {{sweeps/holds/_withheld}}
}
