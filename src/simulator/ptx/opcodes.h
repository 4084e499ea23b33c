// Every instruction that the simulator runs.
#ifndef SRC_SIMULATOR_PTX_OPCODES_H
#define SRC_SIMULATOR_PTX_OPCODES_H

#include "src/simulator/instruction.h"

typedef struct {
    const char *name;
    // Modifiers, between spaces. "up/down" needs one of the two, and "L2::*" is any that starts so.
    const char *needs, *allows;
    uint32_t types, second_types; // a bit for each that may stand there
    const char *shape;
    sim_compute *compute;
    sim_action action; // if there is nothing to compute, or more than that
    uint32_t flags, target;
} ptx_opcode;

extern const ptx_opcode be_ptx_opcodes[]; // ends with one that has no name

#endif
