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
    int head[4]; /* size, m, n, pooled */
    while (fread(head, sizeof(int), 4, stdin) == 4) {
        int size = head[0], m = head[1], n = head[2];
        float *x[MOST], *o[MOST], *h[MOST], *copy[MOST], *table = floats(2 * ROWS * size), *rows = floats(m + n);
        Block b = {.size = size, .m = m, .n = n, .pooled = head[3], .learn_outputs = 1, .want_loss = 1, .alpha = 0.1f,
                   .x = x, .dx = x, .o = o, .h = h, .o_copy = copy, .g = calloc(m * SCORES(n), sizeof(float))};
        b.weight = floats(m), b.lock = floats(m), b.label = floats(n);
        for (int i = 0; i < m; i++) x[i] = table + (int)rows[i] * size, h[i] = calloc(PADDED(size), sizeof(float));
        for (int j = 0; j < n; j++) o[j] = table + (int)rows[m + j] * size, copy[j] = calloc(PADDED(size), sizeof(float));
        Step step = find_step(argv[1], size);
        if (!step) return 3;
        step(&b);
        float loss = b.loss;
        fwrite(table, sizeof(float), 2 * ROWS * size, stdout);
        fwrite(&loss, sizeof(float), 1, stdout);
    }
}
