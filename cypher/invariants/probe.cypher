// A breach that a working trigger refuses.
CREATE (:Envelope:TriggerProbe)
