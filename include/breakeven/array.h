// Arrays that live on the host, a CUDA GPU or an OpenCL device. Choose the place once, and the same
// program runs on any. docs/arrays.md explains them, and examples/arrays.c is a whole program.
//
// A place keeps its first error, as a FILE does. From then on every function does nothing and gives
// NULL, NaN or false, so a program reads straight down and checks be_place_error() once at the end.
// Use a place from one thread at a time.
#ifndef BREAKEVEN_ARRAY_H
#define BREAKEVEN_ARRAY_H

#include <breakeven/device.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct be_place be_place;
typedef struct be_array be_array;

// `choice` is "host", "cuda[:INDEX]", "opencl[:INDEX]", "sim[:CARD]", or "auto": a GPU if there is
// one, else the host.
be_place *be_place_open(const char *choice, be_error *error);
// Also frees the arrays that are left.
void be_place_close(be_place *place);
const char *be_place_name(const be_place *place);
// The first error, or NULL.
const be_error *be_place_error(const be_place *place);
// Forgets the error. False if the device was lost for good.
bool be_place_recover(be_place *place);
// A device's work is only queued. Reading an array waits for it, and so does this.
bool be_place_wait(be_place *place);

// The last index is the contiguous one, as in C. Extents beyond the rank are ignored.
typedef struct {
    int rank; // 0, for a single number, to 3
    size_t extents[3];
} be_shape;

be_shape be_1d(size_t n);
be_shape be_2d(size_t rows, size_t columns);
be_shape be_3d(size_t planes, size_t rows, size_t columns);

// `type` is BE_F32, BE_F64, BE_I32 or BE_U32.
be_array *be_array_zeros(be_place *place, be_type type, be_shape shape);
be_array *be_array_ones(be_place *place, be_type type, be_shape shape);
be_array *be_array_fill(be_place *place, be_type type, be_shape shape, double value);
be_array *be_array_from(be_place *place, be_type type, be_shape shape, const void *elements);
// In [0, 1), or any 32 bits for an integer type. A seed gives the same numbers in every place.
be_array *be_array_uniform(be_place *place, be_type type, be_shape shape, uint64_t seed);
// With mean 0 and variance 1. A seed gives the same numbers in every place, but for rounding.
be_array *be_array_normal(be_place *place, be_type type, be_shape shape, uint64_t seed);
// A copy, in `place`, of an array from any place.
be_array *be_array_copy(be_place *place, const be_array *array);
void be_array_free(be_array *array);

be_type be_array_type(const be_array *array);
be_shape be_array_shape(const be_array *array);
size_t be_array_count(const be_array *array);
// Copies every element to the host's memory.
bool be_array_read(be_place *place, void *elements, const be_array *array);
// One element, counting through the whole array. On a device, each call is a round trip.
double be_array_get(be_place *place, const be_array *array, size_t index);
// Leaves out the middle of a long axis.
bool be_array_print(be_place *place, FILE *out, const be_array *array);

// A name in an expression: {"x", .array = x} or {"a", .scalar = 2.5}. A list of them ends with a
// NULL name, which BE_WITH adds.
typedef struct {
    const char *name;
    const be_array *array;
    double scalar; // used when `array` is NULL; a new value needs no new compilation
} be_binding;

#ifndef __cplusplus
// It also keeps the list's spelling, as a last name that starts with #. That is how an array that
// failed to be made, and so is NULL, is told from the scalar 0.
#define BE_WITH(...) BE_WITH_(__VA_ARGS__)
#define BE_WITH_(...)                                                                              \
    ((const be_binding[]){__VA_ARGS__, {.name = "#" #__VA_ARGS__}, {.name = NULL}})
#endif

// An expression such as "log(y + sin(x))" for each element, as one kernel that is compiled once.
be_array *be_array_map(be_place *place, const char *expression, const be_binding *names);
// The same into an array that exists, and may be one of the inputs.
bool be_array_assign(be_place *place, be_array *result, const char *expression,
                     const be_binding *names);

typedef enum { BE_SUM, BE_MIN, BE_MAX } be_reduction;
enum { BE_ALL_AXES = -1 };

// The result lacks that axis. BE_ALL_AXES leaves one element, for be_array_get(place, result, 0).
be_array *be_array_reduce(be_place *place, be_reduction how, int axis, const be_array *array);
// The same of an expression, whose values are never stored.
be_array *be_array_map_reduce(be_place *place, be_reduction how, int axis, const char *expression,
                              const be_binding *names);

// These two take an array of one dimension.
be_array *be_array_scan(be_place *place, const be_array *array); // element i is the sum up to i
be_array *be_array_sort(be_place *place, const be_array *array); // ascending, with NaN last

typedef enum { BE_AS_IS, BE_TRANSPOSED } be_orientation;

be_array *be_array_matmul(be_place *place, const be_array *a, be_orientation of_a,
                          const be_array *b, be_orientation of_b);

#ifdef __cplusplus
}
#endif

#endif
