// The operation of labs 1 to 5: y += x.
#ifndef LABS_01_SERIAL_LOOP_ADD_H
#define LABS_01_SERIAL_LOOP_ADD_H

#include "bench/lab.h"

enum { Y, X }; // its operands

extern const be_operation add_operation;

// Its parts, for experiments that do the same sum under another name.
be_plan add_plan(size_t n, be_type dtype);
void add_fill(const be_data *d);
void add_reference(const be_data *d);

#endif
