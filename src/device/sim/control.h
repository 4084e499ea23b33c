// What can be asked of a device that is the simulator, beyond what any device does.
#ifndef SRC_DEVICE_SIM_CONTROL_H
#define SRC_DEVICE_SIM_CONTROL_H

#include "src/device/device.h"
#include "src/simulator/simulator.h"

// False for NULL too.
bool be_is_simulated(const be_device *gpu);

// The card's name as in profiles/, such as "t4", and the compiler, such as "clang 14.0.6".
const char *be_simulated_card(const be_device *gpu);
const char *be_simulated_compiler(const be_device *gpu);

// False if BREAKEVEN_SIM_CHECKS has turned the checks off.
bool be_simulator_checks(const be_device *gpu);

// A simulated device runs unoptimised code with every check on. From this call on, it runs
// optimised code with no checks, and adds to `counts`. NULL goes back to checking.
void be_count_launches(be_device *gpu, be_sim_counts *counts);

#endif
