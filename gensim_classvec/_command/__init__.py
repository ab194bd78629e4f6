"""The `classvec` command, a file for each of its commands. Imports wait for their command, so --help is quick."""
