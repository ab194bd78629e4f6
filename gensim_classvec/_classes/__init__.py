"""The parts of `ClassWord2Vec`: its tables, its methods, and comparisons between classes."""
