"""The one update step, and the windows of text that feed it."""
