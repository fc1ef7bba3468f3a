"""Two-player `secret_swaps`, played from what an onlooker who knows the policy would believe."""
