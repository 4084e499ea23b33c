#include "src/support/text.h"

#ifdef BE_HAVE_CUDA
#include "src/peers/vendor.h"

#include "src/device/cuda/nvrtc_library.h"
#include "src/device/cuda/toolkits.h"
#include "src/device/device.h"

#include <dlfcn.h>
#include <string.h>

enum { OLDEST_TOOLKIT = 12 };

typedef struct {
    const be_vendor_library *library;
    void *peer;
} request;

// The library stays loaded, because the CUDA runtime inside it has work to do at exit.
static bool try_file(void *context, const char *file)
{
    const request *wanted = context;
    void *loaded = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!loaded)
        return false;
    for (const be_vendor_symbol *symbol = wanted->library->symbols; symbol->name; symbol++) {
        void *function = dlsym(loaded, symbol->name);
        if (!function && !symbol->is_optional)
            return false;
        memcpy((char *)wanted->peer + symbol->offset, (const void *)&function, sizeof function);
    }
    return wanted->library->start(wanted->peer);
}

// The NVRTC that suits this driver and this GPU shows the newest toolkit that can run here, and a
// folder to look in. Some libraries keep their name from one toolkit to the next, so only starting
// a copy shows whether it suits.
bool be_start_vendor_library(be_device *gpu, const be_vendor_library *library, void *peer)
{
    const be_cuda_driver *driver = be_load_cuda_driver(NULL);
    const be_nvrtc *nvrtc =
        driver ? be_load_nvrtc(driver->version, be_device_describe(gpu)->capability, NULL) : NULL;
    if (!nvrtc)
        return false;
    be_native_stream(gpu); // a handle belongs to the context that this makes current
    request wanted = {library, peer};
    const char *slash = strrchr(nvrtc->path, '/');
    int folder = slash ? (int)(slash + 1 - nvrtc->path) : 0;
    for (int toolkit = nvrtc->version / 1000; toolkit >= OLDEST_TOOLKIT; toolkit--) {
        const char *name = library->files[toolkit > OLDEST_TOOLKIT];
        char beside_nvrtc[BE_MAX_PATH];
        be_format(beside_nvrtc, sizeof beside_nvrtc, "%.*s%s", folder, nvrtc->path, name);
        if (try_file(&wanted, name) || try_file(&wanted, beside_nvrtc) ||
            be_search_toolkits(name, try_file, &wanted))
            return true;
    }
    return false;
}
#endif
