// Clears up after a trigger that let the probe through.
MATCH (probe:TriggerProbe) DELETE probe
