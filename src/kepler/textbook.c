#include "src/kepler/kepler.h"
#include "src/support/cuda_words.h"

#define BE_TEMPLATE "src/kepler/textbook_loop.h"
#include "src/support/each_real.h"

_Static_assert(KEPLER_MOST_STEPS == BE_KEPLER_MOST_STEPS, "the header states the solver's limit");
