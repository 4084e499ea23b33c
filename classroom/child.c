// The child process: sets its limits, opens the device, and runs the exercise's problem().
#include "classroom/child_state.h"
#include "src/support/cgroup.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { MOST_PRINTED_BYTES = 32 << 20 };

be_child_state be_child;

void be_finish(be_verdict_outcome outcome, const char *headline, const char *format, ...)
{
    be_child_record *record = be_child.record;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record->message, sizeof record->message, format, arguments);
    va_end(arguments);
    be_format(record->headline, sizeof record->headline, "%s", headline);
    record->outcome = outcome;
    record->finished = true;
    fflush(NULL);
    // compute-sanitizer needs an orderly exit, and the others may hang in one after a failure.
    if (record->detector == BE_COMPUTE_SANITIZER)
        exit(0);
    _exit(0);
}

BE_PRINTF(1) static void begin_case(const char *format, ...)
{
    be_compare_and_free_arrays();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(be_child.case_name, sizeof be_child.case_name, format, arguments);
    va_end(arguments);
    be_format(be_child.record->this_case, sizeof be_child.record->this_case, "%s",
              be_child.case_name);
    be_child.record->cases++;
}

BE_PRINTF(1) __attribute__((noreturn)) static void fail(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    be_finish(BE_VERDICT_WRONG, "wrong answer", "With %s:\n  %s", be_child.record->this_case,
              message);
}

static const problem_services services = {
    .begin_case = begin_case,
    .array = be_problem_array,
    .uniform = be_problem_uniform,
    .launch = be_problem_launch,
    .ask = be_problem_ask,
    .append_code = be_problem_append_code,
    .expect = be_problem_expect,
    .scratch = be_problem_scratch,
    .fetch = be_problem_fetch,
    .fail = fail,
};

static void self_test(void)
{
    begin_case("planted bugs");
    argument y = {.array = be_problem_array("y", OF_FLOAT, 64, 0, 1)};
    be_problem_scratch(y.array);
    be_problem_launch("planted", (geometry){{1}, {64}}, &y, 1);
}

static void run_problem(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const problem_services **checker = library ? dlsym(library, "checker") : NULL;
    void (*problem)(void) = checker ? (void (*)(void))dlsym(library, "problem") : NULL;
    if (!problem)
        be_blame_problem("%s", dlerror());
    *checker = &services;
    problem();
    if (!be_child.record->compiles)
        be_blame_problem("It runs none of the student's code.");
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur > most)
        setrlimit(resource, &(struct rlimit){most, limit.rlim_max});
}

static void set_limits(const be_child_record *record)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); // a detector that is killed cannot end us itself
#endif
    lower_limit(RLIMIT_CORE, 0);
    // CUDA and PoCL reserve far more addresses than they use, so the limit is on data alone, and
    // compute-sanitizer, which keeps large tables of its own, has none.
    if (record->detector != BE_COMPUTE_SANITIZER) {
        // AddressSanitizer has already mapped terabytes, which it does not touch.
        double mapped = fmax(0, 1024 * be_read_figure("/proc/self", "status", "VmData"));
        lower_limit(RLIMIT_DATA, (rlim_t)mapped + ((rlim_t)BE_CHILD_GIB << 30));
        lower_limit(RLIMIT_FSIZE, MOST_PRINTED_BYTES);
    }
    signal(SIGXFSZ, SIG_DFL);
    signal(SIGPROF, SIG_DFL);
    struct timeval time = {.tv_sec = (time_t)record->seconds,
                           .tv_usec = (suseconds_t)(fmod(record->seconds, 1) * 1e6)};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = time}, NULL);
}

static void open_device(be_detector_kind detector)
{
    static const char *const choices[] = {
        [BE_NO_DETECTOR] = "auto", [BE_OCLGRIND] = "opencl", [BE_COMPUTE_SANITIZER] = "cuda"};
    be_error why = {0};
    be_limit_opencl_threads(1);
    be_child.gpu = be_device_choose(choices[detector], &why, &why);
    if (!be_child.gpu)
        be_finish(BE_VERDICT_BROKEN, "there is nothing to run the kernel on", "%s", why.message);
    const be_device_info *device = be_device_describe(be_child.gpu);
    if (detector == BE_OCLGRIND && !device->checks_accesses)
        be_finish(BE_VERDICT_BROKEN, "the detector is not in charge",
                  "the kernel would run on %s, not on Oclgrind", device->name);
}

int be_child_main(const char *folder)
{
    char path[BE_MAX_PATH];
    be_format(path, sizeof path, "%s/" BE_RECORD_FILE, folder);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return 2;
    be_child.record =
        mmap(NULL, sizeof *be_child.record, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (be_child.record == MAP_FAILED)
        return 2;
    be_format(be_child.log, sizeof be_child.log, "%s/" BE_LOG_FILE, folder);
    set_limits(be_child.record);
    open_device(be_child.record->detector);

    be_error error = {0};
    be_format(path, sizeof path, "%s/" BE_STUDENT_FILE, folder);
    char *source = be_read_file(path, SIZE_MAX / 2, NULL, &error);
    if (!source)
        be_finish(BE_VERDICT_BROKEN, "the checker failed", "%s", error.message);
    be_problem_append_code(source);
    free(source);

    be_format(path, sizeof path, "%s/" BE_PROBLEM_FILE, folder);
    if (be_child.record->is_self_test)
        self_test();
    else
        run_problem(path);
    be_compare_and_free_arrays();
    be_finish(BE_VERDICT_PASSED, "", "%s", "");
}
