// Included once for each precision, by one_way.c.

static void TYPED(sum_columns)(const be_data *d)
{
    size_t columns = columns_of(d->n);
    size_t threads = (size_t)d->threads;
#pragma omp parallel for schedule(static)
    for (size_t t = 0; t < threads; t++) {
        size_t first = columns / WARP * t / threads * WARP;
        size_t end = columns / WARP * (t + 1) / threads * WARP;
        real *restrict y = d->host[Y];
        memset(y + first, 0, (end - first) * sizeof(real));
        for (size_t row = 0; row < ROWS; row += STREAMS) {
            const real *restrict x = (const real *)d->host[X] + row * columns;
#pragma omp simd
            for (size_t i = first; i < end; i++)
                y[i] += x[i] + x[i + columns] + x[i + 2 * columns] + x[i + 3 * columns];
        }
    }
}

static void TYPED(store)(const be_data *d)
{
    real *y = d->host[Y];
    real value = (real)written_value(d->dtype);
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < d->n; i++)
        y[i] = value;
}
