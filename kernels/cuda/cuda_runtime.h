// Goes before every file that the simulator compiles, as NVIDIA's header of this name does under
// nvcc. docs/simulator-cuda.md says what these headers cover.
#pragma once

#include "device/atomics.h"
#include "device/c_library.h"
#include "device/coordinates.h"
#include "device/floats.h"
#include "device/integers.h"
#include "device/loads.h"
#include "device/maths.h"
#include "device/warps.h"

#ifdef BE_ALL_ON_DEVICE
#include "device/without_host.h"
#else
#include "device/with_host.h"
#endif
