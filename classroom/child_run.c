// The parent's side: sets out the child's files, runs it under a detector, and reads what it left.
#include "classroom/child.h"

#include "src/support/embedded.h"
#include "src/support/host_compiler.h"
#include "src/support/installation.h"
#include "src/support/lines.h"
#include "src/support/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNTS_FILE "counts"

enum { MOST_FILE_BYTES = 64 << 20 };

// The limit is on CPU time, so that a busy machine fails nobody. The clock only catches a child
// that is stuck without working.
static const double default_seconds = 3.5, sanitizer_seconds = 20, clock_allowance = 20;

typedef struct {
    char text[BE_MAX_PATH + 32];
} path;

static path join(const char *start, const char *joint, const char *end)
{
    path joined;
    be_format(joined.text, sizeof joined.text, "%s%s%s", start, joint, end);
    return joined;
}

static path in(const char *folder, const char *file)
{
    return join(folder, "/", file);
}

// The header is built into the program, and takes the place of the line that includes it.
static bool compile_problem(const char *problem, const char *folder, be_error *error)
{
    static const char include[] = "#include \"classroom/problem.h\"";
    char *own = be_read_text_file(problem, MOST_FILE_BYTES, error);
    if (!own)
        return false;
    char *line = strstr(own, include);
    if (line)
        memset(line, ' ', strlen(include));
    be_text whole = {0};
    be_text_print(&whole, "#line 1 \"problem.h\"\n%s#line 1 \"problem.c\"\n%s\n",
                  be_embedded("classroom/problem.h"), own);
    char *text = be_text_finish(&whole, error);
    const char *const flags[] = {"-Werror=implicit-function-declaration", NULL};
    be_host_code code = {.name = problem, .text = text, .flags = flags};
    bool ok = text && be_compile_host_code(&code, in(folder, BE_PROBLEM_FILE).text, error);
    free(text);
    free(own);
    return ok;
}

static path this_program(void)
{
    path program;
    if (realpath("/proc/self/exe", program.text))
        return program;
    be_program_folder(program.text);
    return in(program.text, "breakeven");
}

typedef struct {
    const char *words[32];
    int count;
} word_list;

static void add_words(word_list *list, const char *const *words)
{
    while (*words)
        list->words[list->count++] = *words++;
}

#define ADD(list, ...) add_words(list, (const char *const[]){__VA_ARGS__, NULL})

static void add_detector(const be_child_job *job, const char *log, word_list *argv,
                         word_list *environment)
{
    if (job->detector == BE_COMPUTE_SANITIZER) {
        ADD(argv, "compute-sanitizer", "--tool", job->tool, "--log-file", log);
        if (strcmp(job->tool, "racecheck") == 0)
            ADD(argv, "--racecheck-report", "hazard");
    } else if (job->detector == BE_OCLGRIND) {
        // One thread makes the report repeatable. Threads that write the same value to one place
        // are left alone, as CUDA defines the result.
        ADD(argv, "oclgrind", "--data-races", "--num-threads", "1", "--local-mem-size", "49152",
            "--build-options", "-DBE_CHECKING", "--log", log);
        if (job->tracks_values)
            ADD(argv, "--uninitialized");
        ADD(environment, "OCLGRIND_QUICK=0", "OCLGRIND_INTERACTIVE=0", "OCLGRIND_UNIFORM_WRITES=0",
            "OCLGRIND_UNINITIALIZED=0", "OCLGRIND_MAX_ERRORS=1000");
    }
}

static void read_ending(const be_process *process, be_child_run *run)
{
    run->status = process->status;
    run->out_of_time = process->timed_out || process->status == 128 + SIGPROF;
    run->printed_too_much = process->status == 128 + SIGXFSZ;
    run->out_of_memory = strstr(process->errors, "bad_alloc") != NULL ||
                         strstr(process->errors, "out of memory") != NULL;
    be_format(run->printed, sizeof run->printed, "%s", process->output);
    char line[sizeof run->last_words];
    for (const char *rest = process->errors; be_take_line(&rest, line, sizeof line);)
        if (line[0])
            memcpy(run->last_words, line, sizeof line);
}

static bool start_child(const be_child_job *job, const char *folder, be_child_run *run,
                        be_error *error)
{
    word_list argv = {0};
    word_list environment = {0};
    path log = in(folder, BE_LOG_FILE);
    path program = this_program();
    add_detector(job, log.text, &argv, &environment);
    ADD(&argv, program.text, BE_CHILD_COMMAND, folder);

    be_counter counter;
    if (job->counts && be_find_counter(&counter, in(folder, COUNTS_FILE).text, &run->no_counts))
        ADD(&environment, counter.settings[0], counter.settings[1]);
    const char *cache = job->attempt->cache;
    path own_cache = join("BREAKEVEN_CACHE", "=", cache ? cache : "");
    path pocl_cache = join("POCL_CACHE_DIR", "=", cache ? cache : "");
    if (cache)
        ADD(&environment, own_cache.text, pocl_cache.text);

    be_command command = {.argv = argv.words,
                          .environment = environment.words,
                          .timeout = run->record.seconds * clock_allowance};
    be_process process;
    if (!be_run_process(&command, &process, error))
        return false;
    read_ending(&process, run);
    be_process_free(&process);
    return true;
}

static bool read_results(const be_child_job *job, const char *folder, be_child_run *run,
                         be_error *error)
{
    size_t length = 0;
    char *record = be_read_file(in(folder, BE_RECORD_FILE).text, MOST_FILE_BYTES, &length, error);
    bool whole = record && length == sizeof run->record;
    if (whole)
        memcpy(&run->record, record, length);
    free(record);
    if (!whole)
        return be_fail(error, BE_FAILED, "the child process left no record");

    if (job->counts && run->no_counts.status == BE_OK)
        be_read_counts(in(folder, COUNTS_FILE).text, NULL, &run->counts, &run->no_counts);
    if (job->detector == BE_NO_DETECTOR)
        return true;
    be_error why = {0};
    char *log = be_read_file(in(folder, BE_LOG_FILE).text, MOST_FILE_BYTES, NULL, &why);
    if (why.status == BE_FAILED) // out of memory, rather than no log
        return be_fail(error, BE_FAILED, "%s", why.message);
    if (!log)
        be_format(run->findings.failure, sizeof run->findings.failure, "it wrote no log");
    else if (job->detector == BE_OCLGRIND)
        be_read_oclgrind_log(log, &run->findings);
    else
        be_read_sanitizer_log(log, &run->findings);
    free(log);
    return true;
}

bool be_run_child(const be_child_job *job, be_child_run *run, be_error *error)
{
    double usual = job->detector == BE_COMPUTE_SANITIZER ? sanitizer_seconds : default_seconds;
    *run = (be_child_run){
        .record = {.detector = job->detector,
                   .is_self_test = !job->problem,
                   .seed = job->attempt->seed,
                   .seconds = job->attempt->seconds > 0 ? job->attempt->seconds : usual}};
    char folder[BE_MAX_PATH];
    if (!be_make_private_folder(folder, error))
        return false;
    bool ran = (!job->problem || compile_problem(job->problem, folder, error)) &&
               be_write_private_file(in(folder, BE_STUDENT_FILE).text, job->source,
                                     strlen(job->source), error) &&
               be_write_private_file(in(folder, BE_RECORD_FILE).text, &run->record,
                                     sizeof run->record, error) &&
               start_child(job, folder, run, error) && read_results(job, folder, run, error);

    const char *files[] = {BE_PROBLEM_FILE, BE_STUDENT_FILE, BE_RECORD_FILE, BE_LOG_FILE,
                           COUNTS_FILE};
    for (size_t i = 0; i < BE_LENGTH(files); i++)
        unlink(in(folder, files[i]).text);
    rmdir(folder);
    return ran;
}
