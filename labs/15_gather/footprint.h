// What a system needs in memory, and what there is: asked before anything is allocated.
#ifndef LABS_15_GATHER_FOOTPRINT_H
#define LABS_15_GATHER_FOOTPRINT_H

#include "bench/options.h"
#include "labs/15_gather/system.h"

// --device-memory, in bytes; 0 for no limit.
extern size_t gather_device_memory;
// Reads a number of bytes, such as 64M, 1.5G or 2GiB, into a size_t.
bool gather_read_bytes(const be_flag *flag, const char *text, be_error *error);

// The layout that holds the system in fewer bytes, which also makes it the one that reads fewer.
gather_layout gather_smaller_layout(const gather_system *system, be_type real);
const char *gather_layout_name(gather_layout layout);

// What a stage keeps on the device beside the rows: the harness's two arrays with their guards,
// and `scratch` more vectors of n.
double gather_state_bytes(size_t n, be_type real, int scratch);
// What is left for rows, under --device-memory and in the device, once that state is allocated.
double gather_device_room(be_device *gpu, double state_bytes);
// These fail with BE_UNSUPPORTED, which skips a stage: if `bytes` exceed --device-memory, for one
// that cannot stream, or if the host has not got them free.
bool gather_is_within_limit(double bytes, be_error *error);
bool gather_host_has_room(double bytes, be_error *error);

// Refuses a run in which no chosen stage could fit the host, or --device-memory.
bool gather_check_footprint(const be_options *options, be_error *error);
// What each layout needs, at the size that gather_check_footprint() saw.
void gather_print_footprint(FILE *out, const be_rig *rig);

#endif
