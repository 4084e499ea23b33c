// Finds NVRTC 12 or 13, whichever headers the program was built with, and chooses between them.
#include "src/support/text.h"

#ifdef BE_HAVE_CUDA
#include "src/device/cuda/nvrtc_library.h"
#include "src/device/cuda/toolkits.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

enum { OLDEST = 12, NEWEST = 13 };
enum { FIRST_ARCHITECTURE_OF_12 = 50, FIRST_ARCHITECTURE_OF_13 = 75 };

// NVRTC asks the loader for its second half by name alone, and only when it compiles. That fails
// in a folder that the loader does not search, unless the library is already loaded.
static void load_builtins(const be_nvrtc *nvrtc, int major, int minor)
{
    const char *slash = strrchr(nvrtc->path, '/');
    if (!slash)
        return;
    char path[BE_MAX_PATH];
    be_format(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - nvrtc->path),
              nvrtc->path, major, minor);
    (void)dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool find_functions(be_nvrtc *nvrtc, void *library)
{
    bool complete = true;
#define FIND(function)                                                                             \
    nvrtc->function = dlsym(library, BE_SYMBOL_NAME(function));                                    \
    complete &= nvrtc->function != NULL;
    BE_NVRTC_FUNCTIONS(FIND)
#undef FIND
    return complete;
}

static bool try_file(void *found_nvrtc, const char *file)
{
    be_nvrtc *nvrtc = found_nvrtc;
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    int major = 0, minor = 0;
    // The toolkit's placeholder has every function, and each of them fails.
    if (!find_functions(nvrtc, library) || nvrtc->nvrtcVersion(&major, &minor) != NVRTC_SUCCESS ||
        nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->architecture_count) != NVRTC_SUCCESS ||
        nvrtc->architecture_count > BE_MAX_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(nvrtc->architectures) != NVRTC_SUCCESS) {
        dlclose(library);
        return false;
    }
    Dl_info found;
    bool located = dladdr((void *)nvrtc->nvrtcVersion, &found) && found.dli_fname;
    be_format(nvrtc->path, sizeof nvrtc->path, "%s", located ? found.dli_fname : file);
    load_builtins(nvrtc, major, minor);
    nvrtc->version = major * 1000 + minor * 10;
    return true;
}

static void search(be_nvrtc *nvrtc, int major)
{
    char name[32];
    be_format(name, sizeof name, "libnvrtc.so.%d", major);
    if (!try_file(nvrtc, name))
        be_search_toolkits(name, try_file, nvrtc);
}

// Each is looked for once, and stays loaded.
static const be_nvrtc *installed(int major)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static be_nvrtc libraries[NEWEST - OLDEST + 1];
    static bool searched[NEWEST - OLDEST + 1];
    be_nvrtc *nvrtc = &libraries[major - OLDEST];
    pthread_mutex_lock(&lock);
    if (!searched[major - OLDEST])
        search(nvrtc, major);
    searched[major - OLDEST] = true;
    pthread_mutex_unlock(&lock);
    return nvrtc->version ? nvrtc : NULL;
}

static void explain_absence(bool old_driver, int capability, be_error *why)
{
    if (capability < FIRST_ARCHITECTURE_OF_12) {
        be_set_error(why, BE_UNSUPPORTED,
                     "compute capability %d.%d is too old for CUDA 12: use --device opencl",
                     capability / 10, capability % 10);
        return;
    }
    const char *reason = "";
    if (capability < FIRST_ARCHITECTURE_OF_13)
        reason = " (13 cannot compile for a GPU before compute capability 7.5)";
    else if (old_driver)
        reason = " (13 needs driver 580 or later)";
    be_set_error(why, BE_UNSUPPORTED,
                 "NVRTC %s, the CUDA kernel compiler, was not found%s: set CUDA_HOME to a CUDA "
                 "toolkit that has it, or install it (sudo apt-get install libnvrtc12; without "
                 "root, conda install -c conda-forge cuda-nvrtc=12)",
                 *reason ? "12" : "12 or 13", reason);
}

const be_nvrtc *be_load_nvrtc(int driver_version, int capability, be_error *why)
{
    // A driver runs code from any NVRTC of its own major version or an earlier one.
    bool old_driver = driver_version && driver_version / 1000 < NEWEST;
    for (int major = old_driver ? OLDEST : NEWEST; major >= OLDEST; major--) {
        const be_nvrtc *nvrtc = installed(major);
        if (nvrtc && be_nvrtc_architecture(nvrtc, capability))
            return nvrtc;
    }
    explain_absence(old_driver, capability, why);
    return NULL;
}

int be_nvrtc_version(const be_nvrtc *nvrtc)
{
    return nvrtc->version;
}

const char *be_nvrtc_path(const be_nvrtc *nvrtc)
{
    return nvrtc->path;
}

int be_nvrtc_architecture(const be_nvrtc *nvrtc, int capability)
{
    int best = 0;
    for (int i = 0; i < nvrtc->architecture_count; i++)
        if (nvrtc->architectures[i] <= capability && nvrtc->architectures[i] > best)
            best = nvrtc->architectures[i];
    return best;
}
#endif
