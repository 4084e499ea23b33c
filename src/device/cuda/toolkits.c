#include "src/device/cuda/toolkits.h"

#include "src/support/file.h"
#include "src/support/text.h"

#include <glob.h>
#include <stdlib.h>

static bool try_toolkit(const char *toolkit, const char *name, be_path_taker take, void *context)
{
    static const char *const folders[] = {"lib64", "lib", "targets/x86_64-linux/lib",
                                          "targets/sbsa-linux/lib"};
    for (size_t i = 0; toolkit && *toolkit && i < BE_LENGTH(folders); i++) {
        char path[BE_MAX_PATH];
        be_format(path, sizeof path, "%s/%s/%s", toolkit, folders[i], name);
        if (take(context, path))
            return true;
    }
    return false;
}

bool be_search_toolkits(const char *name, be_path_taker take, void *context)
{
    bool taken = try_toolkit(getenv("CUDA_HOME"), name, take, context) ||
                 try_toolkit(getenv("CUDA_PATH"), name, take, context) ||
                 try_toolkit(getenv("CONDA_PREFIX"), name, take, context);
    glob_t toolkits = {0};
    if (!taken && glob("/usr/local/cuda*", 0, NULL, &toolkits) == 0)
        for (size_t i = 0; i < toolkits.gl_pathc && !taken; i++)
            taken = try_toolkit(toolkits.gl_pathv[i], name, take, context);
    globfree(&toolkits);
    return taken;
}
