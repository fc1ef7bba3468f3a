"""Speed beside peers, by the number of tables, and at start-up."""
