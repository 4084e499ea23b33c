#include "src/kepler/kepler.h"
#include "src/support/cuda_words.h"

enum { BLOCK = 128 }; // pairs

#define BE_TEMPLATE "src/kepler/tuned_passes.h"
#include "src/support/each_real.h"

void be_kepler(double *E, double *nu, const double *M, const double *e, size_t n)
{
    be_kepler_tuned_f64(E, nu, M, e, n);
}
