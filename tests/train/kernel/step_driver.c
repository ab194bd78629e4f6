/* Runs one form of the step on blocks from standard input, for test_emulated.py. */
#include <stdio.h>
#include <stdlib.h>

#include "block.h"

enum { ROWS = 8, MOST = 40 };

static float *floats(int count)
{
    float *values = calloc(count + 2 * LANES, sizeof(float));
    if (fread(values, sizeof(float), count, stdin) != (size_t)count) exit(2);
    return values;
}

int main(int argc, char **argv)
{
    int head[5]; /* size, m, n, pooled, damped */
    while (fread(head, sizeof(int), 5, stdin) == 5) {
        int size = head[0], m = head[1], n = head[2], t = head[3] ? 1 : m;
        float *x[MOST], *o[MOST], *scratch[3 * MOST], *table = floats(2 * ROWS * size), *rows = floats(m + n);
        Block b = {.size = size, .m = m, .t = t, .n = n, .limit = 6, .damped = head[4], .learn_outputs = 1,
                   .want_loss = 1, .alpha = 0.1f, .x = x, .dx = x, .o = o, .h = scratch, .o_copy = scratch + MOST,
                   .d = scratch + 2 * MOST, .g = calloc(t * SCORES(n), sizeof(float)), .mass = calloc(200, sizeof(float))};
        b.w = (Band){floats(t * SCORES(n)), NULL, NULL, n, SCORES(n)};
        b.pool = head[3] ? floats(m) : NULL, b.lock = floats(m), b.label = floats(n);
        for (int i = 0; i < 3 * MOST; i++) scratch[i] = calloc(PADDED(size), sizeof(float));
        for (int i = 0; i < m; i++) x[i] = table + (int)rows[i] * size;
        for (int j = 0; j < n; j++) o[j] = table + (int)rows[m + j] * size;
        Step step = find_step(argv[1], size);
        if (!step) return 3;
        step(&b);
        float loss = b.loss;
        fwrite(table, sizeof(float), 2 * ROWS * size, stdout);
        fwrite(&loss, sizeof(float), 1, stdout);
    }
}
