// What the two files of the matrix product share.
#ifndef SRC_ARRAYS_PRODUCT_H
#define SRC_ARRAYS_PRODUCT_H

#include "src/arrays/array.h"
#include "src/patterns/matmul.h"

// matmul.c: with one running total for each element.
void be_multiply_on_host(be_place *place, const be_product *p, void *c, const void *a,
                         const void *b);
void be_multiply_on_device(be_device *gpu, const be_product *p, be_buffer *c, const be_buffer *a,
                           const be_buffer *b);

// long_product.c
bool be_is_long_product(const be_place *place, const be_product *p);
be_array *be_multiply_in_blocks(be_place *place, const be_product *p, const be_array *a,
                                const be_array *b);

#endif
