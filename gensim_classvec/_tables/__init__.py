"""Users' files in and out: formats, and labels."""
