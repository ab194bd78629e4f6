"""The rest of a gensim program, with gensim's own results: tokens, phrases, files of vectors, and neighbours."""
