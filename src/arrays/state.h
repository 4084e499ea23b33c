// What a place owns, and what only the core of the array library needs.
#ifndef SRC_ARRAYS_STATE_H
#define SRC_ARRAYS_STATE_H

#include "src/arrays/array.h"

enum { BE_SPARE_ARRAYS = 8 };

struct be_place_state {
    char name[300];
    bool owns_gpu;
    bool has_long_product; // its kernels have been added
    be_array *arrays;
    // Freed arrays, newest first, whose memory the next of the same size takes over. A device
    // takes longer to allocate than to map a million elements.
    be_array *spares[BE_SPARE_ARRAYS];
    size_t unchecked_bytes; // taken from the host since its free memory was last looked up
    struct be_compiled_code *compiled;
};

// One expression in one loop.
typedef struct be_compiled_code {
    struct be_compiled_code *next;
    char name[32];
    void *library, *function; // on the host
    char key[];
} be_compiled_code;

// Whether there were any.
bool be_release_spares(be_place *place);

typedef struct {
    char text[80];
} be_shown_shape;

be_shown_shape be_show_shape(be_shape shape); // "[3, 4]"
bool be_same_shape(be_shape a, be_shape b);
// Any number fits a float type, by rounding. An integer type needs a whole number in its range.
bool be_type_holds(be_type type, double value);

#endif
