"""The trainer: gensim's models on our own kernel."""
