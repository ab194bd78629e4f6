"""The parts of `readers`."""
