// Expression: the purposes withdrawn for `envelope` once the withdrawal `sweep` has reached it.
head([sets IN [[coalesce(envelope.withdrawn_purposes, []), sweep.purposes]] | {{rules/_union}}])
