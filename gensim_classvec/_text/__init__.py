"""Raw text: the tokeniser, and sentence encoders."""
