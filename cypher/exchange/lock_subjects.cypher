// Creates and locks the $subjects of $tenant, and gives those who may not enter.
{{record/lock_subjects}}
RETURN blocked
