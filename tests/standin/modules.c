// Loads real compiled code into the simulator, and answers questions about its kernels.
#include "tests/standin/modules.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
    object base;
    be_sim_module *code;
};

// A CUBIN that was compiled with -lineinfo carries its PTX, with a NUL after each line.
static char *ptx_of_cubin(const char *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    REQUIRE(header->e_machine == EM_CUDA, "the ELF file is not a CUBIN");
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    const char *names = image + sections[header->e_shstrndx].sh_offset;
    for (int i = 0; i < header->e_shnum; i++) {
        if (!strstr(names + sections[i].sh_name, ".nv_debug_ptx_txt"))
            continue;
        char *ptx = standin_allocate(sections[i].sh_size + 1);
        memcpy(ptx, image + sections[i].sh_offset, sections[i].sh_size);
        for (size_t k = 0; k < sections[i].sh_size; k++)
            if (!ptx[k])
                ptx[k] = '\n';
        return ptx;
    }
    standin_violation("cuModuleLoadData", "the stand-in reads only CUBINs made with -lineinfo");
}

static bool suits_gpu(const char *ptx, bool is_cubin)
{
    const char *target = strstr(ptx, ".target sm_");
    REQUIRE(target, "the image is neither CUBIN nor PTX");
    long architecture = strtol(target + strlen(".target sm_"), NULL, 10);
    long capability = standin_setting("STANDIN_CAPABILITY", 75);
    bool runs_cubin = architecture / 10 == capability / 10 && standin_setting("STANDIN_CUBINS", 1);
    return architecture <= capability && (!is_cubin || runs_cubin);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    TRY(standin_enter(__func__));
    bool is_cubin = strncmp(image, ELFMAG, SELFMAG) == 0;
    char *ptx = is_cubin ? ptx_of_cubin(image) : strdup(image);
    REQUIRE(ptx, "the host is out of memory");
    if (!suits_gpu(ptx, is_cubin)) {
        free(ptx);
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    *module = standin_create(MODULE, sizeof **module);
    be_error error = {0};
    (*module)->code = be_sim_load(standin_simulator(), ptx, NULL, &error);
    REQUIRE((*module)->code, error.message);
    free(ptx);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    CUresult result = standin_enter(__func__);
    standin_check(__func__, MODULE, hmod);
    REQUIRE(standin_is_idle(), "queued work may still use the module");
    for (CUfunction f = standin_next(FUNCTION, NULL), next = NULL; f; f = next) {
        next = standin_next(FUNCTION, f);
        if (f->module == hmod)
            standin_destroy(f);
    }
    be_sim_unload(standin_simulator(), hmod->code);
    standin_destroy(hmod);
    return result;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, MODULE, hmod);
    const be_sim_kernel *code = be_sim_find_kernel(hmod->code, name, NULL);
    if (!code)
        return CUDA_ERROR_NOT_FOUND;
    CUfunction kernel = standin_create(FUNCTION, sizeof *kernel);
    kernel->module = hmod;
    kernel->code = code;
    kernel->info = be_sim_describe_kernel(code);
    *hfunc = kernel;
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12040
CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, func);
    if (paramIndex >= (size_t)func->info.parameters)
        return CUDA_ERROR_INVALID_VALUE;
    size_t end = 0;
    for (size_t i = 0; i <= paramIndex; i++) {
        *paramSize = func->info.parameter_bytes[i];
        *paramOffset = (end + *paramSize - 1) / *paramSize * *paramSize;
        end = *paramOffset + *paramSize;
    }
    return CUDA_SUCCESS;
}
#endif

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, hfunc);
    REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
                attrib == CU_FUNC_ATTRIBUTE_NUM_REGS,
            "the stand-in does not know this attribute");
    *pi = attrib == CU_FUNC_ATTRIBUTE_NUM_REGS ? 16 : (int)hfunc->info.most_threads;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, func);
    REQUIRE(blockSize > 0 && blockSize <= MAX_BLOCK && !dynamicSMemSize, "the block is not valid");
    *numBlocks = be_sim_blocks_per_sm(standin_simulator(), func->code, (size_t)blockSize, 0);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction func,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int blockSizeLimit)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, func);
    REQUIRE(!blockSizeToDynamicSMemSize && !dynamicSMemSize && !blockSizeLimit,
            "the stand-in knows only the plain question");
    size_t block = func->info.most_threads;
    *blockSize = (int)block;
    *minGridSize =
        MULTIPROCESSORS * be_sim_blocks_per_sm(standin_simulator(), func->code, block, 0);
    return CUDA_SUCCESS;
}
