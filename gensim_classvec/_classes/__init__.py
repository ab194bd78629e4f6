"""The class tables, and their three methods."""
