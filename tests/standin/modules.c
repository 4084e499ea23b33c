// Loads real compiled code, and reads from it which GPU it is for and what its kernels take.
#include "tests/standin/modules.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CUmod_st {
    object base;
    char *ptx;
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
    return architecture <= capability && (!is_cubin || architecture / 10 == capability / 10);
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
    (*module)->ptx = ptx;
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
    free(hmod->ptx);
    standin_destroy(hmod);
    return result;
}

// Each reads ".param .u64 name", with the number of bits after one letter.
static void read_parameters(CUfunction kernel, const char *entry)
{
    const char *end = strchr(entry, ')');
    for (const char *at = strstr(entry, ".param ."); at && at < end;
         at = strstr(at + 1, ".param .")) {
        size_t bits = strtoul(at + strlen(".param .u"), NULL, 10);
        REQUIRE(bits && kernel->parameter_count < MAX_PARAMETERS,
                "the stand-in knows only a few numbers and pointers as parameters");
        kernel->parameter_sizes[kernel->parameter_count++] = bits / 8;
    }
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, MODULE, hmod);
    char heading[300];
    snprintf(heading, sizeof heading, ".entry %s(", name);
    const char *entry = strstr(hmod->ptx, heading);
    if (!entry)
        return CUDA_ERROR_NOT_FOUND;
    CUfunction kernel = standin_create(FUNCTION, sizeof *kernel);
    kernel->module = hmod;
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    read_parameters(kernel, entry);
    const char *doubles = strstr(entry, ".f64"), *next_entry = strstr(entry + 1, ".entry ");
    kernel->has_doubles = doubles && (!next_entry || doubles < next_entry);
    *hfunc = kernel;
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12040
CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, func);
    if (paramIndex >= func->parameter_count)
        return CUDA_ERROR_INVALID_VALUE;
    size_t end = 0;
    for (size_t i = 0; i <= paramIndex; i++) {
        *paramSize = func->parameter_sizes[i];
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
    *pi = attrib == CU_FUNC_ATTRIBUTE_NUM_REGS ? 16 : MAX_BLOCK;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, FUNCTION, func);
    REQUIRE(blockSize > 0 && blockSize <= MAX_BLOCK && !dynamicSMemSize, "the block is not valid");
    int fitting = RESIDENT_THREADS / ((blockSize + 31) / 32 * 32);
    *numBlocks = fitting < 16 ? fitting : 16;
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
    *blockSize = MAX_BLOCK;
    *minGridSize = MULTIPROCESSORS * (RESIDENT_THREADS / MAX_BLOCK);
    return CUDA_SUCCESS;
}
