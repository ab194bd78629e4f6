"""Arrays in, arrays out: no gensim here, and no GIL while rows are trained."""
