"""The parts of `distributed.fit`."""
