// The operation of lab 7: c += a + b over a 3D array.
#ifndef LABS_07_LOOP_ORDER_ADD3D_H
#define LABS_07_LOOP_ORDER_ADD3D_H

#include "bench/lab.h"
#include "labs/07_loop_order/walk.h"

enum { ADD3D_C, ADD3D_A, ADD3D_B }; // its operands

// --- add3d.c

extern const be_operation add3d_operation;
extern const be_flag add3d_flags[]; // --shape and --layout

bool add3d_check_flags(struct be_options *options, be_error *error);
// The extents and strides of i, j and k at size `n`, under those flags.
void add3d_axes(size_t n, walk_loop axes[3]);

// --- conclude.c

// Adds a walk's strides and footprint to its row, as a core meets them or as a warp does.
void add3d_describe_core(const walk *route, be_row *row);
void add3d_describe_warp(const walk *route, be_row *row);
void add3d_conclude(FILE *out, const be_results *results);

#endif
