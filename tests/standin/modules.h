#ifndef TESTS_STANDIN_MODULES_H
#define TESTS_STANDIN_MODULES_H

#include "tests/standin/standin.h"

enum { MAX_PARAMETERS = 32 };

// A kernel, as its compiled code describes it.
struct CUfunc_st {
    object base;
    CUmodule module;
    char name[256];
    size_t parameter_count;
    size_t parameter_sizes[MAX_PARAMETERS];
    bool has_doubles;
};

// gather.c
work standin_plan_gather_values(CUfunction kernel, size_t threads, const uint64_t *arguments);

#endif
