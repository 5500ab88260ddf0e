"""What the rest of the library shares, and what knows nothing about trees."""
