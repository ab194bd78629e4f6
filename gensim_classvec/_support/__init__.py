"""What every product needs: checks, notices, threads, and replacing a file."""
