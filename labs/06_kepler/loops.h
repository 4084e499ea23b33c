// The four CPU stages. lab.c includes this twice, with `real` as float and then as double.

static void TYPED(textbook)(const be_data *d, size_t first, size_t count)
{
    real *const E = d->host[ECCENTRIC_ANOMALY], *const nu = d->host[TRUE_ANOMALY];
    const real *const M = d->host[MEAN_ANOMALY], *const e = d->host[ECCENTRICITY];
    real tolerance = (real)kepler_tolerance(d);
    // A solve that does not converge leaves NaN, which the check counts, as it does for a kernel.
    TYPED(be_kepler_textbook)(E + first, nu + first, M + first, e + first, count, tolerance, NULL);
}

static void TYPED(tuned)(const be_data *d, size_t first, size_t count)
{
    real *const E = d->host[ECCENTRIC_ANOMALY], *const nu = d->host[TRUE_ANOMALY];
    const real *const M = d->host[MEAN_ANOMALY], *const e = d->host[ECCENTRICITY];
    TYPED(be_kepler_tuned)(E + first, nu + first, M + first, e + first, count);
}

static void TYPED(serial)(const be_data *d)
{
    TYPED(textbook)(d, 0, d->n);
}

static void TYPED(simd)(const be_data *d)
{
    TYPED(tuned)(d, 0, d->n);
}

void TYPED(kepler_openmp)(const be_data *d)
{
    share_out(d, TYPED(textbook));
}

void TYPED(kepler_simd_openmp)(const be_data *d)
{
    share_out(d, TYPED(tuned));
}
