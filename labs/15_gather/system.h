// The system du/dt = (D + R(u)) u + c, where R[i][j] = Σ over k of coef[i][j][k] ·
// u[index[i][j][k]].
//
// Every row follows from the seed and its own number, so any block of rows can be made alone: to
// be streamed through a small device, or to be one MPI rank's share.
#ifndef LABS_15_GATHER_SYSTEM_H
#define LABS_15_GATHER_SYSTEM_H

#include "src/support/error.h"

#include <breakeven/device.h>

enum { GATHER_TERMS = 4, GATHER_LARGEST = INT32_MAX };

typedef enum { GATHER_RANDOM, GATHER_LOCAL } gather_pattern;
typedef enum { GATHER_DENSE, GATHER_SPARSE } gather_layout;

typedef struct {
    size_t n;
    double density; // the share of R's entries that are not zero
    gather_pattern pattern;
    uint64_t seed;
} gather_system;

// Rows [first, first + count) of a system, on the host.
typedef struct {
    size_t n, first, count;
    gather_layout layout;
    be_type real;              // of the coefficients, D and c
    be_type index_type;        // of the indices and columns: BE_U16 while n allows, else BE_U32
    size_t entries;            // those stored: count × n when dense, zeros too
    void *coefficients;        // [entry][k]
    void *indices;             // [entry][k]
    void *columns;             // sparse only: [entry]
    uint64_t *starts;          // sparse only: row r holds entries [starts[r], starts[r + 1])
    void *diagonal, *constant; // [count]
} gather_rows;

// One of a row's indices or columns. They are `narrow` when their type is BE_U16.
static inline size_t gather_index(const void *array, size_t at, bool narrow)
{
    return narrow ? ((const uint16_t *)array)[at] : ((const uint32_t *)array)[at];
}

// Below this, waking the other threads takes longer than the work.
static inline bool gather_is_worth_threads(const gather_rows *rows)
{
    return rows->entries + rows->count >= 4096;
}

// --- system.c

be_type gather_index_type(size_t n);
// The entries that `count` rows store, and what gather_make_rows() would allocate for them. These
// take no time, whatever the size. Sparse rows are random, so theirs are the expected values.
double gather_entries(const gather_system *system, size_t count, gather_layout layout);
double gather_rows_bytes(const gather_system *system, size_t count, gather_layout layout,
                         be_type real);
// The same, exactly: the entries that are not zero in one row, and the bytes of rows of this shape.
size_t gather_row_length(const gather_system *system, size_t row);
double gather_shape_bytes(const gather_rows *shape);
// Fails with BE_UNSUPPORTED if the host has no room, and then leaves nothing to free.
bool gather_make_rows(gather_rows *rows, const gather_system *system, size_t first, size_t count,
                      gather_layout layout, be_type real, int threads, be_error *error);
void gather_free_rows(gather_rows *rows);
// All n elements of u at time 0. From there the solution stays bounded.
void gather_initial_state(const gather_system *system, be_type real, void *u);
// du for rows [first, first + count), in double, made row by row with nothing stored.
void gather_reference(const gather_system *system, be_type real, size_t first, size_t count,
                      const double *u, double *du);

// --- host.c: the fused right-hand side, in either layout

// Reads all n elements of u, and writes rows->count elements of du.
void gather_on_host(const gather_rows *rows, const void *u, void *du, int threads);

// --- device.c: the same on a device, which keeps any error

typedef struct {
    gather_rows shape; // the counts and types; its pointers are NULL
    be_buffer *coefficients, *indices, *columns, *starts, *diagonal, *constant;
} gather_device_rows;

// A team of neighbouring threads shares each row: a few for a short one, a block for a long one.
typedef struct {
    be_geometry geometry;
    unsigned size; // a power of two
} gather_teams;

gather_teams gather_choose_teams(be_device *gpu, const char *kernel, const gather_rows *shape);
be_buffer *gather_upload_array(be_device *gpu, be_type type, size_t count, const void *array);
gather_device_rows gather_upload_rows(be_device *gpu, const gather_rows *rows);
void gather_free_device_rows(be_device *gpu, gather_device_rows *rows);
// Queues it. Writes rows->shape.count elements of du, from element `at`.
void gather_on_device(be_device *gpu, const gather_device_rows *rows, const be_buffer *u,
                      be_buffer *du, size_t at);

// --- flags.c

// The system that the lab's flags chose, at this size.
gather_system gather_chosen_system(size_t n, uint64_t seed);

#endif
