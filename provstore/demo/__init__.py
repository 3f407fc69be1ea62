"""A complaints desk: the components, stores and policy that the demo and the evaluation share."""
