// The two host stages that store R. stages.c includes this once for each precision.
#if BE_REAL_IS_DOUBLE
#define GEMV blas->dgemv
#else
#define GEMV blas->sgemv
#endif

// What an array language makes of
//     R = sum(coef * u[index], axis=k);  du = D * u + R @ u + c
// Each step finishes a whole array before the next begins. Allocating them is not timed.
static void TYPED(temporaries)(const be_data *d)
{
    const gather_state *state = d->state;
    const gather_rows *rows = &state->rows;
    const real *u = d->host[GATHER_U], *coefficients = rows->coefficients;
    const real *diagonal = rows->diagonal, *constant = rows->constant;
    real *gathered = state->gathered, *products = state->products, *r = state->r;
    real *du = d->host[GATHER_DU];
    size_t n = rows->n, terms = rows->entries * GATHER_TERMS;
    bool narrow = rows->index_type == BE_U16;

    for (size_t t = 0; t < terms; t++)
        gathered[t] = u[gather_index(rows->indices, t, narrow)];
#pragma omp simd
    for (size_t t = 0; t < terms; t++)
        products[t] = coefficients[t] * gathered[t];
#pragma omp simd
    for (size_t e = 0; e < rows->entries; e++) {
        const real *four = products + e * GATHER_TERMS;
        r[e] = (four[0] + four[1]) + (four[2] + four[3]);
    }
    for (size_t i = 0; i < n; i++) {
        real sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t j = 0; j < n; j++)
            sum += r[i * n + j] * u[j];
        du[i] = diagonal[i] * u[i] + sum + constant[i];
    }
}

// Adds term k to entries [begin, end) of R. The first pass only writes.
static ALWAYS_INLINE void TYPED(pass)(real *restrict r, const gather_rows *rows, const real *u,
                                      size_t k, size_t begin, size_t end, bool narrow)
{
    const real *coefficients = rows->coefficients;
    const void *indices = rows->indices;
    size_t plane = k * rows->entries;
    if (k == 0) {
#pragma omp simd
        for (size_t e = begin; e < end; e++)
            r[e] = coefficients[e] * u[gather_index(indices, e, narrow)];
    } else {
#pragma omp simd
        for (size_t e = begin; e < end; e++)
            r[e] += coefficients[plane + e] * u[gather_index(indices, plane + e, narrow)];
    }
}

// Each thread keeps its rows through all four passes and the product. If BLAS started threads of
// its own, they would fight OpenMP's for the cores, and this baseline would look worse than it is.
static void TYPED(four_pass)(const be_data *d)
{
    const gather_state *state = d->state;
    const gather_rows *rows = &state->rows;
    const be_blas *blas = be_load_blas(NULL);
    const real *u = d->host[GATHER_U], *diagonal = rows->diagonal, *constant = rows->constant;
    real *du = d->host[GATHER_DU], *r = state->r;
    size_t n = rows->n, shares = gather_is_worth_threads(rows) ? (size_t)d->threads : 1;
#pragma omp parallel for schedule(static) num_threads(d->threads) if (shares > 1)
    for (size_t share = 0; share < shares; share++) {
        size_t first = n * share / shares, end = n * (share + 1) / shares;
        for (size_t k = 0; k < GATHER_TERMS; k++) {
            if (rows->index_type == BE_U16)
                TYPED(pass)(r, rows, u, k, first * n, end * n, true);
            else
                TYPED(pass)(r, rows, u, k, first * n, end * n, false);
        }
        for (size_t i = first; i < end; i++)
            du[i] = diagonal[i] * u[i] + constant[i];
        GEMV(BE_BLAS_ROW_MAJOR, BE_BLAS_AS_IS, (int)(end - first), (int)n, 1, r + first * n, (int)n,
             u, 1, 1, du + first, 1);
    }
}

#undef GEMV
