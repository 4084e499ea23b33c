// clang runs in a new private folder, which holds the source and a copy of kernels/cuda. It is
// given their relative names, so that the folder's own name shows in no message and no PTX.
#include "src/simulator/compiler.h"

#include "src/device/adapter/code.h"
#include "src/device/device.h"
#include "src/simulator/clang.h"
#include "src/support/cache.h"
#include "src/support/embedded.h"
#include "src/support/host_compiler.h"
#include "src/support/private.h"
#include "src/support/process.h"
#include "src/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EMBEDDED_HEADERS "kernels/cuda/"
#define HEADERS "<cuda>" // no folder of a user's has this name
#define SOURCE "<source>/text.cu"

enum { MOST_WORDS = 64, MOST_SECONDS = 300 };

typedef struct {
    const be_sim_source *source;
    const be_clang *clang;
    char architecture[32];
    char users_folder[BE_MAX_PATH]; // empty if there is none
    char folder[BE_MAX_PATH];       // empty until it is needed
    const char *words[MOST_WORDS];
    int word_count;
} compilation;

#define ADD(job, ...) add_words(job, (const char *const[]){__VA_ARGS__, NULL})

static void add_words(compilation *job, const char *const *words)
{
    for (; *words; words++)
        job->words[job->word_count++] = *words;
}

static void choose_target(compilation *job)
{
    static const int capabilities[] = {75, 80, 86, 87, 89, 90};
    bool knows_all = job->clang->major >= 16;
    int chosen = capabilities[0];
    for (size_t i = 0; i < BE_LENGTH(capabilities); i++)
        if (capabilities[i] <= job->source->capability && (knows_all || capabilities[i] <= 86))
            chosen = capabilities[i];
    be_format(job->architecture, sizeof job->architecture, "--cuda-gpu-arch=sm_%d", chosen);
    ADD(job, "-x", "cuda", "--cuda-device-only", job->architecture);
    ADD(job, "-Xclang", "-target-feature", "-Xclang", knows_all ? "+ptx78" : "+ptx75");
}

static void choose_headers(compilation *job)
{
    // A toolkit that happens to be installed must change nothing.
    ADD(job, "-nocudainc", "-nocudalib", "--cuda-path=no-toolkit");
    ADD(job, "-isystem", HEADERS, "-include", "cuda_runtime.h");
    if (job->source->all_on_device)
        ADD(job, "-DBE_ALL_ON_DEVICE", "-nostdlibinc");
    char folder[BE_MAX_PATH];
    be_format(folder, sizeof folder, "%s", job->source->path);
    be_keep_folder(folder);
    if (!realpath(folder, job->users_folder))
        job->users_folder[0] = '\0';
}

static void choose_flags(compilation *job)
{
    ADD(job, job->clang->path);
    choose_target(job);
    choose_headers(job);
    // nvcc lets these pass with a warning, and they are errors to clang.
    ADD(job, "-std=c++17", "-w", "-Wno-c++11-narrowing", "-Wno-register");
    // CUDA code casts float * to float4 * freely. A loop with no end must hang, and not vanish.
    ADD(job, "-fno-strict-aliasing", "-fno-finite-loops", "-fno-strict-return");
    // It also hands unset values to shuffles, in the lanes whose values nobody reads.
    ADD(job, "-Xclang",
        job->clang->major >= 15 ? "-no-enable-noundef-analysis" : "-disable-noundef-analysis");
    ADD(job, "-gline-directives-only", "-fdebug-compilation-dir=.", "-fno-color-diagnostics");
    // Merging the ends of two branches would cut a wide load in one of them into narrow ones.
    if (job->source->is_optimised)
        ADD(job, "-O3", "-mllvm", "-simplifycfg-sink-common=false");
    else // The simulator answers the sanitizer's call, and so sees a local array overrun.
        ADD(job, "-O0", "-Xclang", "-fsanitize=array-bounds", "-Xclang",
            "-fsanitize-recover=array-bounds");
}

// The header's name as an #include gives it, or NULL for any other file.
static const char *header_name(const be_embedded_file *file)
{
    size_t length = strlen(EMBEDDED_HEADERS);
    return strncmp(file->path, EMBEDDED_HEADERS, length) == 0 ? file->path + length : NULL;
}

// be_write_file() waits for the disk, which files that last a moment do not need.
static bool write_scratch(const char *path, const char *text, be_error *error)
{
    char folder[BE_MAX_PATH];
    be_format(folder, sizeof folder, "%s", path);
    be_keep_folder(folder);
    if (!be_make_private_folders(folder, error))
        return false;
    FILE *file = fopen(path, "w");
    bool is_written = file && fputs(text, file) >= 0;
    if (file && fclose(file) != 0)
        is_written = false;
    return is_written || be_fail(error, BE_FAILED, "cannot write %s: %s", path, strerror(errno));
}

static bool write_source(const compilation *job, be_error *error)
{
    const char *const byte_order_mark = "\xEF\xBB\xBF"; // allowed only at the start of a file
    const char *body = job->source->text;
    if (strncmp(body, byte_order_mark, strlen(byte_order_mark)) == 0)
        body += strlen(byte_order_mark);
    be_text whole = {0};
    be_print_line_directive(&whole, job->source->path, 1);
    be_text_print(&whole, "%s\n", body);
    char *text = be_text_finish(&whole, error);
    char path[BE_MAX_PATH];
    be_format(path, sizeof path, "%s/" SOURCE, job->folder);
    bool is_written = text && write_scratch(path, text, error);
    free(text);
    return is_written;
}

static bool fill_folder(compilation *job, be_error *error)
{
    char path[BE_MAX_PATH];
    if (!be_make_private_folder(path, error))
        return false;
    memcpy(job->folder, path, sizeof path);
    for (const be_embedded_file *file = be_embedded_files; file->path; file++) {
        if (!header_name(file))
            continue;
        be_format(path, sizeof path, "%s/" HEADERS "/%s", job->folder, header_name(file));
        if (!write_scratch(path, file->text, error))
            return false;
    }
    return write_source(job, error);
}

static bool check_ending(const compilation *job, be_process *process, be_error *error)
{
    if (process->status == 0)
        return true;
    const char *path = job->source->path;
    if (process->timed_out)
        return be_fail(error, BE_FAILED, "clang took over %d s on %s", MOST_SECONDS, path);
    char *said = process->errors, *backtrace = strstr(said, "PLEASE submit a bug report");
    if (backtrace)
        *backtrace = '\0';
    for (size_t end = strlen(said); end && isspace((unsigned char)said[end - 1]); end--)
        said[end - 1] = '\0';
    // A clang that crashed or was killed has said nothing about the text.
    if (process->status == 1 && strstr(said, " generated when compiling for "))
        return be_fail(error, BE_BAD_INPUT, "%s does not compile:\n%s", path, said);
    return be_fail(error, BE_FAILED, "%s ended with status %d on %s%s%s", job->clang->name,
                   process->status, path, *said ? ":\n" : "", said);
}

// What clang prints when `step` is "-E" (preprocess) or "-S" (compile).
static char *run_clang(compilation *job, const char *step, be_error *error)
{
    if (!job->folder[0] && !fill_folder(job, error))
        return NULL;
    compilation line = *job;
    if (job->users_folder[0])
        ADD(&line, "-iquote", job->users_folder);
    ADD(&line, "-fno-crash-diagnostics", step, SOURCE, "-o", "-");
    // These would add folders to search, such as a toolkit's on a cluster, or change our flags.
    const char *const environment[] = {
        "CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", "CCC_OVERRIDE_OPTIONS=#", NULL};
    be_command command = {.argv = line.words,
                          .environment = environment,
                          .folder = job->folder,
                          .timeout = MOST_SECONDS};
    be_process process;
    if (!be_run_process(&command, &process, error))
        return NULL;
    char *output = NULL;
    if (check_ending(job, &process, error)) {
        output = process.output;
        process.output = NULL;
    }
    be_process_free(&process);
    return output;
}

// clang puts its folder, which it was told is ".", before the relative path in `.file 1 "..."`.
static void restore_paths(char *ptx)
{
    for (char *at = strstr(ptx, "\t.file\t"); at; at = strstr(at + 1, "\t.file\t")) {
        char *quote = at + strcspn(at, "\"\n");
        if (strncmp(quote, "\"./", 3) == 0)
            memmove(quote + 1, quote + 3, strlen(quote + 3) + 1);
    }
}

// clang 14 optimises (long long)x << 31 into a product with 2^31 as an int, which is negative. A
// true product with -2^31 becomes a shift first, so every such instruction has the wrong sign.
static char *mend_wide_shifts(char *ptx, be_error *error)
{
    // With this spacing it is clang's own, and not from the user's asm().
    const char *const opcode = "\tmul.wide.s32 \t", *const factor = ", -2147483648;";
    be_text mended = {0};
    const char *rest = ptx;
    for (const char *at = strstr(rest, opcode); at; at = strstr(rest, opcode)) {
        const char *result = at + strlen(opcode), *end = at + strcspn(at, "\n");
        int length = (int)strcspn(result, ",");
        be_text_add(&mended, rest, (size_t)(end - rest));
        if (strncmp(end - strlen(factor), factor, strlen(factor)) == 0)
            be_text_print(&mended, " neg.s64 %.*s, %.*s;", length, result, length, result);
        rest = end;
    }
    be_text_print(&mended, "%s", rest);
    free(ptx);
    return be_text_finish(&mended, error);
}

static bool may_read_files(const char *text)
{
    return strstr(text, "include") || strstr(text, "import") || strstr(text, "embed");
}

// Each of the toolkit's headers opens with a notice that names its maker.
static bool is_nvidias(const char *path)
{
    char start[512] = {0};
    FILE *file = fopen(path, "r");
    bool has_notice = file && fread(start, 1, sizeof start - 1, file) && strstr(start, "NVIDIA");
    if (file)
        fclose(file);
    return has_notice;
}

// Debian puts the toolkit's headers among the system's, where clang cannot help finding them. The
// preprocessor marks the start of a system header with: # 1 "/usr/include/mma.h" 1 3
static bool refuse_toolkit(const compilation *job, const char *preprocessed, be_error *error)
{
    const char *const mark = "\n# 1 \"/";
    for (const char *at = strstr(preprocessed, mark); at; at = strstr(at + 1, mark)) {
        const char *name = strchr(at, '/');
        int length = (int)strcspn(name, "\"");
        char path[BE_MAX_PATH];
        be_format(path, sizeof path, "%.*s", length, name);
        if (strncmp(name + length, "\" 1 3", 5) == 0 && is_nvidias(path))
            return be_fail(error, BE_BAD_INPUT,
                           "%s does not compile: it includes %s, which is part of NVIDIA's "
                           "toolkit. The simulator uses its own headers, and lacks that one.",
                           job->source->path, path);
    }
    return true;
}

// Everything that decides the PTX. The preprocessor's output stands for the files that are read.
static char *cache_key(compilation *job, be_error *error)
{
    const be_sim_source *source = job->source;
    be_text key = {0};
    be_text_print(&key, "%s\n", job->clang->banner);
    for (int i = 0; i < job->word_count; i++)
        be_text_print(&key, "%s\n", job->words[i]);
    for (const be_embedded_file *file = be_embedded_files; file->path; file++)
        if (header_name(file))
            be_text_print(&key, "%" PRIx64 " ", be_checksum(file->text, strlen(file->text)));
    if (may_read_files(source->text)) {
        char *whole = run_clang(job, "-E", error);
        if (!whole || !refuse_toolkit(job, whole, error)) {
            free(whole);
            be_text_free(&key);
            return NULL;
        }
        be_text_print(&key, "%" PRIx64, be_checksum(whole, strlen(whole)));
        free(whole);
    }
    be_text_print(&key, "\n%s\n%s", source->path, source->text);
    return be_text_finish(&key, error);
}

char *be_sim_compile(const be_sim_source *source, be_error *error)
{
    compilation job = {.source = source, .clang = be_find_clang(error)};
    if (!job.clang)
        return NULL;
    choose_flags(&job);
    char *key = cache_key(&job, error);
    bool is_cached = key && !strstr(source->text, BE_UNCACHED);
    size_t length = 0;
    char *ptx = is_cached ? be_cache_get(key, &length) : NULL;
    if (key && !ptx) {
        ptx = run_clang(&job, "-S", error);
        if (ptx) {
            restore_paths(ptx);
            ptx = mend_wide_shifts(ptx, error);
        }
        if (ptx && is_cached)
            be_cache_put(key, ptx, strlen(ptx));
    }
    if (job.folder[0])
        be_remove_folder(job.folder);
    free(key);
    return ptx;
}

const char *be_sim_compiler_name(be_error *error)
{
    const be_clang *clang = be_find_clang(error);
    return clang ? clang->name : NULL;
}

bool be_sim_is_library(const char *path)
{
    static const char *const patterns[] = {
        ("*" HEADERS "/*"),
        "*kernels/prelude_cuda.h",
        "/usr/include/*",
        "/usr/local/include/*",
        "*/lib*/clang/*/include/*",
        "*/include/c++/*",
        "*.sdk/usr/include/*",
        "/usr/local/cuda*/include/*",
        "*/targets/*-linux/include/*",
        "*__nv_nvrtc_builtin_header.h",
    };
    for (size_t i = 0; i < BE_LENGTH(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}
