// The fused right-hand side on the host. host.c includes this once for each precision.

// The terms of one entry in f64, or of two in f32, fill a 256-bit SIMD register.
typedef real TYPED(terms) __attribute__((vector_size(32), aligned(sizeof(real)), may_alias));

// Σ over j of R[i][j] u[j]. Each entry of R is made, used and forgotten.
static ALWAYS_INLINE real TYPED(row_sum)(const gather_rows *rows, size_t r, const real *u,
                                         bool sparse, bool narrow)
{
    enum { LANES = sizeof(TYPED(terms)) / sizeof(real), STEP = LANES / GATHER_TERMS };
    size_t begin = sparse ? rows->starts[r] : r * rows->n;
    size_t length = sparse ? rows->starts[r + 1] - begin : rows->n, index_size = narrow ? 2 : 4;
    const real *coefficients = (const real *)rows->coefficients + begin * GATHER_TERMS;
    const char *indices = (const char *)rows->indices + begin * GATHER_TERMS * index_size;
    const char *columns = sparse ? (const char *)rows->columns + begin * index_size : NULL;

    TYPED(terms) sums = {0};
    size_t e = 0;
#pragma GCC unroll 4
    for (; e + STEP <= length; e += STEP) {
        __builtin_prefetch(coefficients + (e + AHEAD) * GATHER_TERMS);
        __builtin_prefetch(indices + (e + AHEAD) * GATHER_TERMS * index_size);
        entry_indices a = indices_of(indices, e, narrow);
        real x = u[sparse ? gather_index(columns, e, narrow) : e];
        TYPED(terms) weights = *(const TYPED(terms) *)(coefficients + e * GATHER_TERMS);
#if BE_REAL_IS_DOUBLE
        TYPED(terms) gathered = {u[a.k[0]], u[a.k[1]], u[a.k[2]], u[a.k[3]]};
        sums += weights * gathered * x;
#else
        entry_indices b = indices_of(indices, e + 1, narrow);
        real y = u[sparse ? gather_index(columns, e + 1, narrow) : e + 1];
        TYPED(terms)
        gathered = {u[a.k[0]], u[a.k[1]], u[a.k[2]], u[a.k[3]],
                    u[b.k[0]], u[b.k[1]], u[b.k[2]], u[b.k[3]]};
        sums += weights * FOUR_OF_EACH(x, y) * gathered;
#endif
    }

    real sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    for (size_t t = e * GATHER_TERMS; t < length * GATHER_TERMS; t++) // an odd entry at the end
        sum += coefficients[t] * u[gather_index(indices, t, narrow)] *
               u[sparse ? gather_index(columns, e, narrow) : e];
    return sum;
}

static void TYPED(fused)(const gather_rows *rows, const real *u, real *du, int threads)
{
    const real *diagonal = rows->diagonal, *constant = rows->constant;
    bool sparse = rows->layout == GATHER_SPARSE, narrow = rows->index_type == BE_U16;
    (void)threads; // without OpenMP
#pragma omp parallel for schedule(static) num_threads(threads) if (gather_is_worth_threads(rows))
    for (size_t r = 0; r < rows->count; r++) {
        // Constant arguments give four loops, with no test inside them.
        real sum = sparse   ? narrow ? TYPED(row_sum)(rows, r, u, true, true)
                                     : TYPED(row_sum)(rows, r, u, true, false)
                     : narrow ? TYPED(row_sum)(rows, r, u, false, true)
                            : TYPED(row_sum)(rows, r, u, false, false);
        du[r] = diagonal[r] * u[rows->first + r] + sum + constant[r];
    }
}
