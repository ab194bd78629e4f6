"""What the members read from texts."""
