// The fused right-hand side on the host. host.c includes this once for each precision.

// The four terms of an entry fill one SIMD register, so that one load fetches its coefficients.
typedef real TYPED(terms)
    __attribute__((vector_size(GATHER_TERMS * sizeof(real)), aligned(sizeof(real))));

// Σ over j of R[i][j] u[j]. Each entry of R is made, used and forgotten.
static ALWAYS_INLINE real TYPED(row_sum)(const gather_rows *rows, size_t r, const real *u,
                                         bool sparse, bool narrow)
{
    size_t begin = sparse ? rows->starts[r] : r * rows->n;
    size_t end = sparse ? rows->starts[r + 1] : begin + rows->n;
    const TYPED(terms) *coefficients = rows->coefficients;
    TYPED(terms) sums = {0};
    for (size_t e = begin; e < end; e++) {
        entry_indices at = indices_of(rows->indices, e, narrow);
        TYPED(terms) gathered = {u[at.k[0]], u[at.k[1]], u[at.k[2]], u[at.k[3]]};
        size_t column = sparse ? gather_index(rows->columns, e, narrow) : e - begin;
        sums += coefficients[e] * u[column] * gathered;
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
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
