"""The back end that trains on threads, with the compiled kernel."""
