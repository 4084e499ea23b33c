// Where a CUDA toolkit's libraries may be, when the system's loader does not know of them.
#ifndef SRC_DEVICE_CUDA_TOOLKITS_H
#define SRC_DEVICE_CUDA_TOOLKITS_H

#include <stdbool.h>

typedef bool (*be_path_taker)(void *context, const char *path);

// Offers each path that a library of this name might have, until one is taken.
bool be_search_toolkits(const char *name, be_path_taker take, void *context);

#endif
