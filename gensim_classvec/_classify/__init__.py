"""The parts of `ClassVecClassifier`."""
