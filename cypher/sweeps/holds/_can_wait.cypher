// Expression: whether `copy` is to be deleted, and no worker has it in hand.
(copy.state IN ['pending', 'failed'] AND (copy.lease_id IS NULL OR copy.due_at <= datetime()))
