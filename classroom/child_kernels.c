// Compiles and launches the student's code, and decides whose fault each error is.
#include "classroom/child_state.h"
#include "src/support/installation.h"

#include "src/device/adapter/source.h"
#include "src/device/cuda/nvrtc_compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_THREADS_IN_BLOCK = 1024, MOST_THREADS = 1 << 30 };

static be_text code;      // the student's, and then what the problem appends
static be_source *parsed; // NULL until the code, as it now stands, is on the device

void be_problem_append_code(const char *text)
{
    if (code.data && strstr(code.data, text))
        return;
    be_text_print(&code, "%s\n", text);
    be_source_free(parsed);
    parsed = NULL;
}

// The adapter does not recognise every use of C++. Where NVRTC is installed, it can tell such code
// from a mistake, with no GPU.
static bool is_valid_cuda(void)
{
    bool is_valid = false;
#ifdef BE_HAVE_CUDA
    be_error error = {0};
    char *text = parsed ? be_source_adapt(parsed, BE_DIALECT_CUDA, BE_F32, &error) : NULL;
    const be_nvrtc *nvrtc = text ? be_load_nvrtc(0, 75, &error) : NULL;
    if (nvrtc) {
        be_nvrtc_target target = {be_nvrtc_architecture(nvrtc, 75), .is_ptx = true};
        char *ptx = be_nvrtc_compile(nvrtc, target, BE_STUDENT_FILE, text, &error);
        is_valid = ptx != NULL;
        free(ptx);
    }
    free(text);
#endif
    return is_valid;
}

static _Noreturn void refuse_code(const be_error *error)
{
    be_child.record->compiles = false;
    if (error->status == BE_UNSUPPORTED)
        be_finish(BE_VERDICT_UNSUPPORTED, "outside the portable subset", "%s", error->message);
    // The first line of a compiler's complaint only repeats the headline.
    const char *rest = strchr(error->message, '\n');
    rest = rest ? rest + 1 : error->message;
    if (is_valid_cuda())
        be_finish(BE_VERDICT_UNSUPPORTED, "outside the portable subset",
                  "%s\n\nThis is valid CUDA. Rewrite it in plain C, as %s shows.", rest,
                  be_data_path("docs/portable-cuda.md").text);
    be_finish(BE_VERDICT_WRONG, "does not compile", "%s", rest);
}

static void load_code(void)
{
    if (parsed)
        return;
    if (code.failed)
        be_finish(BE_VERDICT_BROKEN, "the checker failed", "out of memory");
    be_error error = {0};
    parsed = be_source_parse(BE_STUDENT_FILE, code.data, &error);
    // The subset holds on a CUDA GPU too, so that a verdict does not depend on the machine.
    char *portable = parsed ? be_source_adapt(parsed, BE_DIALECT_OPENCL, BE_F32, &error) : NULL;
    if (!portable)
        refuse_code(&error);
    free(portable);
    be_add_kernels(be_child.gpu, BE_STUDENT_FILE, code.data);
}

// The device would fall back on a built-in kernel of the same name, so the search is made here.
static const be_signature *find_kernel(const char *name)
{
    load_code();
    for (int i = 0; i < be_source_kernel_count(parsed); i++)
        if (strcmp(be_source_kernel(parsed, i)->name, name) == 0)
            return be_source_kernel(parsed, i);
    be_child.record->compiles = false;
    const be_signature *other = be_source_kernel(parsed, 0);
    be_finish(BE_VERDICT_WRONG, "the kernel is missing",
              BE_STUDENT_FILE ":%d: there is no `__global__ void %s(...)`%s%s",
              other ? other->line : 1, name, other ? "; this kernel is named " : "",
              other ? other->name : "");
}

// A number takes the width of its parameter, so that `int n` does as well as `size_t n`.
static be_argument convert(const argument *given, const be_parameter *parameter)
{
    if (given->array)
        return (be_argument){.is_buffer = true, .as.buffer = be_array_on_device(given->array)};
    bool takes_real = parameter->is_real || be_type_is_float(parameter->type);
    bool suits = !parameter->is_pointer && takes_real != given->is_integer;
    if (given->is_integer)
        return (be_argument){.type = suits ? parameter->type : BE_I64,
                             .as.integer = given->integer};
    return (be_argument){.type = suits ? parameter->type : BE_F32, .as.real = given->real};
}

static void note_first_fault(void)
{
    be_child_record *record = be_child.record;
    struct stat log;
    if (record->detector == BE_OCLGRIND && !record->faulty_case[0] &&
        stat(be_child.log, &log) == 0 && log.st_size > 0)
        memcpy(record->faulty_case, record->this_case, sizeof record->faulty_case);
}

static void run(const be_signature *kernel, be_geometry shape, const be_argument *arguments,
                size_t count)
{
    be_child_record *record = be_child.record;
    record->in_student_code = true;
    // A launch of no blocks compiles the code and checks the arguments, and runs nothing.
    be_launch_with(be_child.gpu, kernel->name, be_grid(0, 1), (int)count, arguments);
    const be_error *error = be_device_error(be_child.gpu);
    record->compiles = !error;
    if (error && error->status == BE_BAD_INPUT)
        be_finish(BE_VERDICT_WRONG, "wrong signature",
                  BE_STUDENT_FILE ":%d: %s\nKeep the parameters that the starter has.",
                  kernel->line, error->message);
    if (error && error->status == BE_FAILED && !strstr(error->message, "does not compile"))
        be_finish(BE_VERDICT_BROKEN, "the device failed", "%s", error->message);
    if (error)
        refuse_code(error);

    be_launch_with(be_child.gpu, kernel->name, shape, (int)count, arguments);
    be_wait(be_child.gpu);
    note_first_fault();
    error = be_device_error(be_child.gpu);
    // A launch may ask for too much, but no kernel is to blame when its arguments find no room.
    if (error && strstr(error->message, "argument: CL_OUT_OF_"))
        be_finish(BE_VERDICT_BROKEN, "the device failed", "%s", error->message);
    if (error)
        be_finish(BE_VERDICT_WRONG, "the kernel failed", "With %s:\n  %s", record->this_case,
                  error->message);
    record->in_student_code = false;
}

typedef struct {
    char text[80];
} shown_extent;

static shown_extent show_extent(const size_t extent[3])
{
    shown_extent shown;
    if (extent[2] > 1)
        be_format(shown.text, sizeof shown.text, "(%zu, %zu, %zu)", extent[0], extent[1],
                  extent[2]);
    else if (extent[1] > 1)
        be_format(shown.text, sizeof shown.text, "(%zu, %zu)", extent[0], extent[1]);
    else
        be_format(shown.text, sizeof shown.text, "%zu", extent[0]);
    return shown;
}

// The student may have chosen the geometry, so one that CUDA would refuse is a wrong answer.
static be_geometry checked_geometry(const char *kernel, geometry given)
{
    be_geometry shape;
    double blocks = 1;
    double threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        shape.blocks[axis] = axis > 0 && !given.blocks[axis] ? 1 : given.blocks[axis];
        shape.threads[axis] = axis > 0 && !given.threads[axis] ? 1 : given.threads[axis];
        blocks *= (double)shape.blocks[axis];
        threads *= (double)shape.threads[axis];
    }
    be_child_record *record = be_child.record;
    be_format(record->this_case, sizeof record->this_case, "%s, %s<<<%s, %s>>>", be_child.case_name,
              kernel, show_extent(shape.blocks).text, show_extent(shape.threads).text);
    const char *rule = NULL;
    if (threads < 1 || threads > MOST_THREADS_IN_BLOCK)
        rule = "a block must have from 1 to 1024 threads";
    else if (blocks < 1)
        rule = "a grid must have at least 1 block";
    else if (blocks * threads > MOST_THREADS)
        rule = "that is far more threads than the problem needs";
    if (rule)
        be_finish(BE_VERDICT_WRONG, "impossible launch", "With %s:\n  %s", record->this_case, rule);
    return shape;
}

void be_problem_launch(const char *kernel, geometry shape, const argument *arguments, size_t count)
{
    const be_signature *signature = find_kernel(kernel);
    be_argument converted[BE_MAX_PARAMETERS];
    for (size_t i = 0; i < count; i++)
        converted[i] = convert(&arguments[i], &signature->parameters[i]);
    run(signature, checked_geometry(kernel, shape), converted, count);
}

// The checker's own launch is no part of the student's cost, so its counts are taken back.
static void run_uncounted(const be_signature *kernel, const be_argument *arguments, size_t count)
{
    const char *counts = getenv(BE_COUNTS_VARIABLE);
    struct stat before;
    off_t length = counts && stat(counts, &before) == 0 ? before.st_size : 0;
    run(kernel, be_grid(1, 1), arguments, count);
    if (counts && access(counts, F_OK) == 0 && truncate(counts, length) != 0)
        be_finish(BE_VERDICT_BROKEN, "the checker failed", "cannot shorten %s", counts);
}

long long be_problem_ask(const char *function, const long long *arguments, size_t count)
{
    if (!strstr(code.data, function))
        be_finish(BE_VERDICT_WRONG, "a function is missing",
                  BE_STUDENT_FILE ":1: there is no __device__ function named %s", function);
    char name[BE_MAX_NAME];
    be_format(name, sizeof name, "ask_%s_with_%zu", function, count);
    be_text kernel = {0};
    be_text_print(&kernel, "__global__ void %s(long long *be_answer", name);
    for (size_t i = 0; i < count; i++)
        be_text_print(&kernel, ", long long be_%zu", i);
    be_text_print(&kernel, ") { *be_answer = %s(", function);
    for (size_t i = 0; i < count; i++)
        be_text_print(&kernel, "%sbe_%zu", i ? ", " : "", i);
    be_text_print(&kernel, "); }");
    if (!kernel.failed)
        be_problem_append_code(kernel.data);
    be_text_free(&kernel);

    long long answer = 0;
    be_buffer *buffer = be_allocate(be_child.gpu, BE_I64, 1);
    be_upload(be_child.gpu, buffer, &answer);
    be_argument converted[BE_MAX_PARAMETERS] = {{.is_buffer = true, .as.buffer = buffer}};
    for (size_t i = 0; i < count; i++)
        converted[i + 1] = (be_argument){.type = BE_I64, .as.integer = arguments[i]};
    run_uncounted(find_kernel(name), converted, count + 1);
    be_download(be_child.gpu, &answer, buffer);
    be_free(be_child.gpu, buffer);
    return answer;
}
