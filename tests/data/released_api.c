// The API as it was released, which programs may rely on. This file only has to compile, and stops
// doing so if a name, a type, a value or the order of fields changes. Add to it; never change it.
#include <breakeven/array.h>
#include <breakeven/benchmark.h>
#include <breakeven/device.h>
#include <breakeven/error.h>
#include <breakeven/kepler.h>
#include <breakeven/lift.h>
#include <breakeven/samples.h>

// A type cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define HAS_TYPE(expression, type)                                                                 \
    _Static_assert(_Generic(expression, type : 1, default : 0), #expression)
#define FUNCTION(result, name, ...) HAS_TYPE(&name, result (*)(__VA_ARGS__))
#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define MEMBER(parent, name, type) HAS_TYPE(&((parent *)0)->name, __typeof__(type) *)
// Initializers without names depend on the order, so each field also names the one before it.
#define FIRST(parent, name, type)                                                                  \
    MEMBER(parent, name, type);                                                                    \
    VALUE(offsetof(parent, name), 0)
#define NEXT(parent, before, name, type)                                                           \
    MEMBER(parent, name, type);                                                                    \
    VALUE(offsetof(parent, name), ALIGNED(END_OF(parent, before), _Alignof(__typeof__(type))))
#define END_OF(parent, name) (offsetof(parent, name) + sizeof(__typeof__(((parent *)0)->name)))
#define ALIGNED(offset, alignment) (((offset) + (alignment)-1) / (alignment) * (alignment))
// NOLINTEND(bugprone-macro-parentheses)

// --- error.h

VALUE(BE_OK, 0);
VALUE(BE_FAILED, 1);
VALUE(BE_BAD_INPUT, 2);
VALUE(BE_UNSUPPORTED, 3);

FIRST(be_error, status, be_status);
NEXT(be_error, status, message, char[4096]);

// --- device.h

VALUE(BE_F32, 0);
VALUE(BE_F64, 1);
VALUE(BE_I32, 2);
VALUE(BE_U32, 3);
VALUE(BE_I64, 4);
VALUE(BE_U64, 5);
VALUE(BE_I16, 6);
VALUE(BE_U16, 7);
VALUE(BE_I8, 8);
VALUE(BE_U8, 9);

FUNCTION(size_t, be_type_size, be_type);
HAS_TYPE((be_device *)0, struct be_device *);
HAS_TYPE((be_buffer *)0, struct be_buffer *);
FUNCTION(be_device *, be_device_open, const char *, be_error *);
FUNCTION(void, be_device_close, be_device *);
FUNCTION(const be_error *, be_device_error, const be_device *);
FUNCTION(be_buffer *, be_allocate, be_device *, be_type, size_t);
FUNCTION(void, be_free, be_device *, be_buffer *);
FUNCTION(void, be_upload, be_device *, be_buffer *, const void *);
FUNCTION(void, be_download, be_device *, void *, const be_buffer *);
FUNCTION(void, be_add_kernels, be_device *, const char *, const char *);

FIRST(be_geometry, blocks, size_t[3]);
NEXT(be_geometry, blocks, threads, size_t[3]);

FUNCTION(be_geometry, be_grid, size_t, size_t);
FUNCTION(be_geometry, be_cover, size_t, size_t);
FUNCTION(char *, be_take_warnings, be_device *);
FUNCTION(void, be_wait, be_device *);

FIRST(be_argument, is_buffer, bool);
NEXT(be_argument, is_buffer, type, be_type);
MEMBER(be_argument, as.buffer, const be_buffer *);
MEMBER(be_argument, as.real, double);
MEMBER(be_argument, as.integer, int64_t);
MEMBER(be_argument, as.natural, uint64_t);

FUNCTION(void, be_launch_with, be_device *, const char *, be_geometry, int, const be_argument *);

// --- array.h

HAS_TYPE((be_place *)0, struct be_place *);
HAS_TYPE((be_array *)0, struct be_array *);
FUNCTION(be_place *, be_place_open, const char *, be_error *);
FUNCTION(void, be_place_close, be_place *);
FUNCTION(const char *, be_place_name, const be_place *);
FUNCTION(const be_error *, be_place_error, const be_place *);
FUNCTION(bool, be_place_recover, be_place *);
FUNCTION(bool, be_place_wait, be_place *);

FIRST(be_shape, rank, int);
NEXT(be_shape, rank, extents, size_t[3]);

FUNCTION(be_shape, be_1d, size_t);
FUNCTION(be_shape, be_2d, size_t, size_t);
FUNCTION(be_shape, be_3d, size_t, size_t, size_t);
FUNCTION(be_array *, be_array_zeros, be_place *, be_type, be_shape);
FUNCTION(be_array *, be_array_ones, be_place *, be_type, be_shape);
FUNCTION(be_array *, be_array_fill, be_place *, be_type, be_shape, double);
FUNCTION(be_array *, be_array_from, be_place *, be_type, be_shape, const void *);
FUNCTION(be_array *, be_array_uniform, be_place *, be_type, be_shape, uint64_t);
FUNCTION(be_array *, be_array_normal, be_place *, be_type, be_shape, uint64_t);
FUNCTION(be_array *, be_array_copy, be_place *, const be_array *);
FUNCTION(void, be_array_free, be_array *);
FUNCTION(be_type, be_array_type, const be_array *);
FUNCTION(be_shape, be_array_shape, const be_array *);
FUNCTION(size_t, be_array_count, const be_array *);
FUNCTION(bool, be_array_read, be_place *, void *, const be_array *);
FUNCTION(double, be_array_get, be_place *, const be_array *, size_t);
FUNCTION(bool, be_array_print, be_place *, FILE *, const be_array *);

FIRST(be_binding, name, const char *);
NEXT(be_binding, name, array, const be_array *);
NEXT(be_binding, array, scalar, double);

FUNCTION(be_array *, be_array_map, be_place *, const char *, const be_binding *);
FUNCTION(bool, be_array_assign, be_place *, be_array *, const char *, const be_binding *);

VALUE(BE_SUM, 0);
VALUE(BE_MIN, 1);
VALUE(BE_MAX, 2);

VALUE(BE_ALL_AXES, -1);

FUNCTION(be_array *, be_array_reduce, be_place *, be_reduction, int, const be_array *);
FUNCTION(be_array *, be_array_map_reduce, be_place *, be_reduction, int, const char *,
         const be_binding *);
FUNCTION(be_array *, be_array_scan, be_place *, const be_array *);
FUNCTION(be_array *, be_array_sort, be_place *, const be_array *);

VALUE(BE_AS_IS, 0);
VALUE(BE_TRANSPOSED, 1);

FUNCTION(be_array *, be_array_matmul, be_place *, const be_array *, be_orientation,
         const be_array *, be_orientation);

// --- benchmark.h

VALUE(BE_READS, 1);
VALUE(BE_WRITES, 2);
VALUE(BE_UPDATES, 3);

FIRST(be_benchmark_array, name, const char *);
NEXT(be_benchmark_array, name, access, be_benchmark_access);
NEXT(be_benchmark_array, access, type, be_type);
NEXT(be_benchmark_array, type, count, size_t);
NEXT(be_benchmark_array, count, low, double);
NEXT(be_benchmark_array, low, high, double);

FIRST(be_benchmark_plan, arrays, be_benchmark_array[8]);
NEXT(be_benchmark_plan, arrays, bytes, double);
NEXT(be_benchmark_plan, bytes, flops, double);
NEXT(be_benchmark_plan, flops, tolerance, double);

FIRST(be_benchmark_data, n, size_t);
NEXT(be_benchmark_data, n, dtype, be_type);
NEXT(be_benchmark_data, dtype, seed, uint64_t);
NEXT(be_benchmark_data, seed, threads, int);
NEXT(be_benchmark_data, threads, host, void *const *);
NEXT(be_benchmark_data, host, device, be_buffer *const *);

FIRST(be_benchmark_stage, name, const char *);
NEXT(be_benchmark_stage, name, host, void (*)(const be_benchmark_data *));
NEXT(be_benchmark_stage, host, launch, void (*)(be_device *, const be_benchmark_data *));

FIRST(be_benchmark_kernels, path, const char *);
NEXT(be_benchmark_kernels, path, line, int);
NEXT(be_benchmark_kernels, line, text, const char *);

FIRST(be_benchmark, name, const char *);
NEXT(be_benchmark, name, default_size, size_t);
NEXT(be_benchmark, default_size, plan, be_benchmark_plan (*)(size_t, be_type));
NEXT(be_benchmark, plan, serial, void (*)(const be_benchmark_data *));
NEXT(be_benchmark, serial, summary, const char *);
NEXT(be_benchmark, summary, dtype, be_type);
NEXT(be_benchmark, dtype, both_dtypes, bool);
NEXT(be_benchmark, both_dtypes, fill, void (*)(const be_benchmark_data *));
NEXT(be_benchmark, fill, stages, be_benchmark_stage[16]);
NEXT(be_benchmark, stages, kernels, be_benchmark_kernels);

FUNCTION(int, be_run_benchmark, const be_benchmark *, int, char **, FILE *, FILE *);

// --- kepler.h

FUNCTION(void, be_kepler, double *, double *, const double *, const double *, size_t);

// --- lift.h

HAS_TYPE((be_lift *)0, struct be_lift *);

FIRST(be_lift_parameter, name, const char *);
NEXT(be_lift_parameter, name, value, double);

FIRST(be_lift_options, outputs, int);
NEXT(be_lift_options, outputs, parameters, const be_lift_parameter *);
NEXT(be_lift_options, parameters, parameter_count, size_t);
NEXT(be_lift_options, parameter_count, data, const double *);
NEXT(be_lift_options, data, data_count, size_t);

FUNCTION(be_lift *, be_lift_open, const char *, const char *, const be_lift_options *, be_error *);
FUNCTION(void, be_lift_close, be_lift *);
FUNCTION(bool, be_lift_compile, be_lift *, be_device *, be_error *);

FIRST(be_lift_runs, seed, uint64_t);
NEXT(be_lift_runs, seed, first, uint64_t);
NEXT(be_lift_runs, first, count, size_t);
NEXT(be_lift_runs, count, threads, int);
NEXT(be_lift_runs, threads, timeout, double);

FUNCTION(bool, be_lift_run, be_lift *, be_device *, const be_lift_runs *, double *, be_error *);

// --- samples.h

HAS_TYPE((be_sample_summary *)0, struct be_sample_summary *);
FUNCTION(be_sample_summary *, be_summarise_samples, const double *, size_t, size_t, be_error *);
FUNCTION(void, be_summary_free, be_sample_summary *);

FIRST(be_moments, finite, size_t);
NEXT(be_moments, finite, nans, size_t);
NEXT(be_moments, nans, infinities, size_t);
NEXT(be_moments, infinities, mean, double);
NEXT(be_moments, mean, deviation, double);
NEXT(be_moments, deviation, standard_error, double);

FUNCTION(be_moments, be_summary_moments, const be_sample_summary *);
FUNCTION(double, be_summary_quantile, const be_sample_summary *, double);
FUNCTION(void, be_summary_print, FILE *, const be_sample_summary *);

VALUE(BE_SAMPLES_MATCH, 0);
VALUE(BE_SAMPLES_ALIKE, 1);
VALUE(BE_SAMPLES_UNTESTED, 2);
VALUE(BE_SAMPLES_DIFFERENT, 3);

FIRST(be_agreement, likeness, be_likeness);
NEXT(be_agreement, likeness, largest_error, double);
NEXT(be_agreement, largest_error, parted, size_t);
NEXT(be_agreement, parted, first_parted, size_t);
NEXT(be_agreement, first_parted, higher, size_t);
NEXT(be_agreement, higher, distance, double);

FUNCTION(bool, be_compare_samples, const double *, const double *, size_t, size_t, be_agreement *,
         be_error *);

// --- The two macros

void use_the_macros(be_device *gpu, be_buffer *y, const be_buffer *x, be_place *place,
                    const be_array *array)
{
    be_launch(gpu, "fewest", be_grid(1, 1), y);
    be_launch(gpu, "most", be_grid(1, 1), y, x, 1.0F, 1.0, (signed char)1, (unsigned char)1,
              (short)1, (unsigned short)1, 1, 1U, 1L, 1UL, 1LL, 1ULL, (size_t)1, (int64_t)1);
    be_array_map(place, "a * x", BE_WITH({"x", .array = array}, {"a", .scalar = 2.5}));
}
