// The fused right-hand side on the host. The loops are in fused_loops.h.
#include "labs/15_gather/system.h"

#include <string.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))

enum {
    BATCH = 8,   // entries, which fill whole cache lines
    AHEAD = 128, // entries
    LINE_BYTES = 64,
};

typedef struct {
    const void *coefficients, *indices, *columns;
    size_t length;
    bool sparse, narrow;
} row_view;

static ALWAYS_INLINE row_view view_row(const gather_rows *rows, size_t r, size_t real_size,
                                       bool sparse, bool narrow)
{
    size_t begin = sparse ? rows->starts[r] : r * rows->n, index_size = narrow ? 2 : 4;
    return (row_view){
        .coefficients = (const char *)rows->coefficients + begin * GATHER_TERMS * real_size,
        .indices = (const char *)rows->indices + begin * GATHER_TERMS * index_size,
        .columns = sparse ? (const char *)rows->columns + begin * index_size : NULL,
        .length = sparse ? rows->starts[r + 1] - begin : rows->n,
        .sparse = sparse,
        .narrow = narrow,
    };
}

static ALWAYS_INLINE size_t column_of(const row_view *row, size_t entry)
{
    return row->sparse ? gather_index(row->columns, entry, row->narrow) : entry;
}

// The gathers leave the CPU too busy to run ahead of memory by itself.
static ALWAYS_INLINE void prefetch_batch(const void *terms, size_t entry, size_t term_size)
{
    for (size_t at = 0; at < term_size * BATCH * GATHER_TERMS; at += LINE_BYTES)
        __builtin_prefetch((const char *)terms + entry * GATHER_TERMS * term_size + at);
}

typedef struct {
    size_t k[GATHER_TERMS];
} entry_indices;

// The loop is held back by the number of its loads, so two narrow indices come in each.
static ALWAYS_INLINE entry_indices indices_of(const row_view *row, size_t entry)
{
    if (row->narrow && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        const uint16_t *four = (const uint16_t *)row->indices + entry * GATHER_TERMS;
        uint32_t low, high;
        memcpy(&low, four, sizeof low);
        memcpy(&high, four + 2, sizeof high);
        return (entry_indices){{low & 0xFFFF, low >> 16, high & 0xFFFF, high >> 16}};
    }
    entry_indices at;
    for (size_t k = 0; k < GATHER_TERMS; k++)
        at.k[k] = gather_index(row->indices, entry * GATHER_TERMS + k, row->narrow);
    return at;
}

// {x, x, x, x, y, y, y, y}. Written like that, GCC builds it in memory and stalls on reading it, so
// this repeats the pair as one 64-bit word, and shuffles.
typedef float two_floats __attribute__((vector_size(8)));
typedef double four_pairs __attribute__((vector_size(32)));
typedef int eight_lanes __attribute__((vector_size(32)));
#ifdef __clang__
#define FOUR_OF_EACH(x, y) ((terms_f32){x, x, x, x, y, y, y, y})
#else
#define FOUR_OF_EACH(x, y)                                                                         \
    __builtin_shuffle((terms_f32)(four_pairs){PAIR(x, y), PAIR(x, y), PAIR(x, y), PAIR(x, y)},     \
                      (eight_lanes){0, 0, 0, 0, 5, 5, 5, 5})
#define PAIR(x, y)                                                                                 \
    ((union {                                                                                      \
        two_floats floats;                                                                         \
        double word;                                                                               \
    }){{x, y}})                                                                                    \
        .word
#endif

#define BE_TEMPLATE "labs/15_gather/fused_loops.h"
#include "src/support/each_real.h"

void gather_on_host(const gather_rows *rows, const void *u, void *du, int threads)
{
    if (rows->real == BE_F32)
        fused_f32(rows, u, du, threads);
    else
        fused_f64(rows, u, du, threads);
}
