"""The tables that a model is made of: its words or subwords, its attributes, and its documents."""
