# Part of train.pyx.


@cython.final
cdef class Objective:
    """Which rows predict which. docs/engine.md has the equations."""

    cdef Step step
    cdef Hidden hidden
    cdef Table words, outputs, nodes, tags, contexts
    cdef Paths paths
    cdef Classes classes
    cdef Subwords subwords
    cdef tuple attributes
    cdef const uint32_t[::1] keep
    cdef int64_t window, negative, attribute_negative, targets, size, null_word, tag_count
    cdef int64_t tile, tile_noise, most_shared
    cdef int reused  # of a prediction's negatives, that an earlier one drew
    cdef bint has_pairs  # whether a token makes a prediction with each word of its window
    cdef bint shrink, words_predict, tags_as_attribute, learn_outputs, want_loss

    def __cinit__(self, *, str form, str hidden, Table words not None, int window, bint shrink=True, keep=None,
                  Table outputs=None, int negative=0, Table nodes=None, Paths paths=None, int most_shared=MAX_SHARED,
                  attributes=(), Table tags=None, bint tags_as_attribute=False, bint words_predict=True,
                  int null_word=0, Table contexts=None, Classes classes=None, bint want_loss=False,
                  Subwords subwords=None, int tile=0, int tile_noise=0, int reused=0):
        self.hidden = <Hidden><int>("skip-gram", "mean", "sum", "concat").index(hidden)
        self.words, self.outputs, self.nodes, self.paths, self.tags = words, outputs, nodes, paths, tags
        self.window, self.shrink, self.negative, self.most_shared = window, shrink, negative, max(most_shared, 1)
        self.attributes, self.contexts, self.classes = tuple(attributes), contexts, classes
        self.tags_as_attribute, self.words_predict, self.null_word = tags_as_attribute, words_predict, null_word
        self.attribute_negative, self.want_loss = negative or 5, want_loss
        self.targets = classes.rows.count if classes is not None and classes.separate else words.count
        self.subwords, self.reused = subwords, reused
        self.has_pairs = self.hidden == SKIP_GRAM and window > 0
        self.keep, self.tile, self.tile_noise = keep, tile, tile_noise
        layer = [table for table in (outputs, nodes) if table is not None]
        if not layer or window < 0 or not 0 <= negative < 2**16 or not 0 <= reused < self.attribute_negative:
            raise ValueError("an objective needs an output layer, a window and a sound number of negatives")
        self.size, self.learn_outputs = (<Table>layer[0]).size, (<Table>layer[0]).learns
        self.tag_count = self.size // words.size - 2 * self.window
        self.check(layer)
        self.step = find_step(form.encode(), self.size)
        if self.step == NULL:
            raise ValueError(f"this processor cannot run the {form!r} form")

    cdef check(self, list layer):
        cdef Table table
        inputs = [self.words] + ([] if self.classes is None else [self.classes.rows])
        predicted = [self.outputs] if self.outputs is not None else []
        (inputs if self.hidden == SKIP_GRAM else predicted).extend(self.attributes)
        if self.tags is not None:
            is_output = self.tags_as_attribute and self.hidden != SKIP_GRAM and self.contexts is None
            (predicted if is_output else inputs).append(self.tags)
        if self.contexts is not None:
            predicted.append(self.contexts)
        if self.subwords is not None:
            inputs.append(self.subwords.ngrams)
            if self.subwords.count != self.words.count or self.classes is not None or self.hidden == CONCAT:
                raise ValueError("subwords must match the vocabulary, and have neither classes nor concatenation")
        for table in inputs:
            if table is None or table.size != self.words.size:
                raise ValueError("input tables must be equally wide")
        for table in layer + predicted:
            if table is None or table.size != self.size or table.learns != self.learn_outputs:
                raise ValueError("output tables must be equally wide, and learn together")
        for table in predicted:
            groups = [0, table.count]
            if table is self.outputs and self.classes is not None and self.classes.separate:
                groups = self.classes.start
            if table.noise is None or not np.array_equal(table.noise.starts, groups):
                raise ValueError("a table that is predicted needs its noise distribution")
        if self.hidden != CONCAT:
            fits = self.size == self.words.size
        else:
            fits = (self.size % self.words.size == 0 and self.tag_count >= 0 and self.contexts is None
                    and inside(self.null_word, self.words.count) and not self.tags_as_attribute)
        if not fits:
            raise ValueError("the output layer's width does not fit the inputs")
        if self.tile and not (0 < self.tile < 2**10 and 0 < self.tile_noise < 2**10 and self.outputs is not None
                              and self.nodes is None and self.contexts is None and self.hidden == SKIP_GRAM
                              and self.tags is None and self.words_predict):
            raise ValueError("only skip-gram with negative sampling and no documents can share noise across a tile")
        if self.classes is not None and self.tags is not None:
            raise ValueError("a sentence's tags are either classes or documents")
        if (self.keep is not None and len(self.keep) != self.targets
                or self.outputs is not None and self.outputs.count != self.targets
                or (self.paths is None) != (self.nodes is None)
                or self.paths is not None and self.paths.count != self.targets
                or self.paths is not None and self.paths.nodes > self.nodes.count):
            raise ValueError("the output layer does not match the vocabulary")
