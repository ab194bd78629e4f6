"""Between the models and the kernel: reading and encoding a corpus, checked tables, and threads."""
