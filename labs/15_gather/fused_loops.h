// The fused right-hand side on the host. host.c includes this once for each precision.
#define terms TYPED(terms)

// The terms of one entry in f64, or of two in f32, fill a 256-bit SIMD register.
typedef real terms __attribute__((vector_size(32), aligned(sizeof(real)), may_alias));

// Adds coef[k] u[index[k]] u[column] for those terms, which start at entry e.
static ALWAYS_INLINE void TYPED(add_terms)(terms *sums, const row_view *row, const real *u,
                                           size_t e)
{
    terms weights = *(const terms *)((const real *)row->coefficients + e * GATHER_TERMS);
    entry_indices a = indices_of(row, e);
    real x = u[column_of(row, e)];
#if BE_REAL_IS_DOUBLE
    terms gathered = {u[a.k[0]], u[a.k[1]], u[a.k[2]], u[a.k[3]]};
    *sums += weights * gathered * x;
#else
    entry_indices b = indices_of(row, e + 1);
    real y = u[column_of(row, e + 1)];
    terms gathered = {u[a.k[0]], u[a.k[1]], u[a.k[2]], u[a.k[3]],
                      u[b.k[0]], u[b.k[1]], u[b.k[2]], u[b.k[3]]};
    *sums += weights * FOUR_OF_EACH(x, y) * gathered;
#endif
}

// Σ over j of R[i][j] u[j]. Each entry of R is made, used and forgotten.
static ALWAYS_INLINE real TYPED(row_sum)(const gather_rows *rows, size_t r, const real *u,
                                         bool sparse, bool narrow)
{
    enum { LANES = sizeof(terms) / sizeof(real), STEP = LANES / GATHER_TERMS };
    row_view row = view_row(rows, r, sizeof(real), sparse, narrow);
    terms sums = {0};
    size_t e = 0;
    for (; e + BATCH <= row.length; e += BATCH) {
        prefetch_batch(row.coefficients, e + AHEAD, sizeof(real));
        prefetch_batch(row.indices, e + AHEAD, narrow ? 2 : 4);
#pragma GCC unroll 8
        for (size_t step = 0; step < BATCH; step += STEP)
            TYPED(add_terms)(&sums, &row, u, e + step);
    }
    for (; e + STEP <= row.length; e += STEP)
        TYPED(add_terms)(&sums, &row, u, e);

    real sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    const real *coefficients = row.coefficients;
    for (size_t t = e * GATHER_TERMS; t < row.length * GATHER_TERMS; t++) // an odd entry at the end
        sum += coefficients[t] * u[gather_index(row.indices, t, narrow)] * u[column_of(&row, e)];
    return sum;
}

static void TYPED(fused)(const gather_rows *rows, const real *u, real *du, int threads)
{
    const real *diagonal = rows->diagonal, *constant = rows->constant;
    bool sparse = rows->layout == GATHER_SPARSE, narrow = rows->index_type == BE_U16;
    (void)threads; // without OpenMP
#pragma omp parallel for schedule(static) num_threads(threads) if (gather_is_worth_threads(rows))
    for (size_t r = 0; r < rows->count; r++) {
        real sum; // constant arguments give four loops, with no test inside them
        if (sparse && narrow)
            sum = TYPED(row_sum)(rows, r, u, true, true);
        else if (sparse)
            sum = TYPED(row_sum)(rows, r, u, true, false);
        else if (narrow)
            sum = TYPED(row_sum)(rows, r, u, false, true);
        else
            sum = TYPED(row_sum)(rows, r, u, false, false);
        du[r] = diagonal[r] * u[rows->first + r] + sum + constant[r];
    }
}

#undef terms
