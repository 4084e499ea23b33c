// From a student's file to a verdict: runs the child, and weighs what it and the detector say.
#include "classroom/judge.h"

#include "classroom/child.h"
#include "classroom/count_limits.h"
#include "src/support/json.h"
#include "src/support/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_SOURCE_BYTES = 1 << 20, MOST_PRINTED_LINES = 8 };

typedef struct {
    const be_detector *detector;
    const be_exercise *exercise;
    const be_attempt *attempt;
    char *source;
    bool values_untracked; // Oclgrind could not follow uninitialised values through this kernel
    be_verdict verdict;
    char headline[256];
    be_text body;
} hearing;

static void decide(hearing *h, be_verdict_outcome outcome, const char *headline, const char *why)
{
    h->verdict.outcome = outcome;
    be_format(h->headline, sizeof h->headline, "%s", headline);
    if (why && why[0])
        be_text_print(&h->body, "\n%s\n", why);
}

// With plain line feeds and no byte order mark, whatever the editor wrote.
static char *read_source(const char *path, be_error *error)
{
    struct stat file;
    if (stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || file.st_size > MOST_SOURCE_BYTES)) {
        be_set_error(error, BE_BAD_INPUT, "%s is %s", path,
                     S_ISREG(file.st_mode) ? "over 1 MiB, too large for a kernel" : "not a file");
        return NULL;
    }
    return be_read_text_file(path, 2 * (size_t)MOST_SOURCE_BYTES, error); // decoding may add half
}

static bool met_a_limit(const be_child_run *run)
{
    return run->out_of_time || run->out_of_memory || run->printed_too_much;
}

static bool detector_gave_up(const be_child_run *run)
{
    return run->findings.failure[0] || (!run->record.finished && !met_a_limit(run));
}

static bool is_spotless(const be_child_run *run)
{
    return run->record.finished && run->record.outcome == BE_VERDICT_PASSED &&
           !run->findings.failure[0] && !be_found_any(&run->findings);
}

static bool run_under_oclgrind(hearing *h, be_child_job job, be_child_run *run, be_error *error)
{
    job.tracks_values = true;
    job.counts = h->exercise->limit_count > 0;
    if (!be_run_child(&job, run, error))
        return false;
    if (!detector_gave_up(run) || be_found_any(&run->findings))
        return true;
    // Its tracking of values aborts on some built-in functions, where its other checks work.
    job.tracks_values = false;
    h->values_untracked = true;
    return be_run_child(&job, run, error);
}

// Each tool needs a run of its own. A wrong answer may come from a race, so the runs go on until
// one explains it.
static bool run_under_sanitizer(be_child_job job, be_child_run *run, be_error *error)
{
    static const char *const tools[] = {"memcheck", "synccheck", "racecheck"};
    be_child_run next;
    for (size_t i = 0; i < BE_LENGTH(tools); i++) {
        job.tool = tools[i];
        if (!be_run_child(&job, &next, error))
            return false;
        if (i == 0 || is_spotless(run))
            *run = next;
        else
            run->findings = next.findings;
        if (!next.record.compiles || !next.record.finished || be_found_any(&next.findings) ||
            next.findings.failure[0])
            break;
    }
    return true;
}

static bool run_cases(hearing *h, be_child_run *run, be_error *error)
{
    char problem[BE_MAX_PATH];
    be_format(problem, sizeof problem, "%s/problem.c", h->exercise->folder);
    be_child_job job = {.detector = h->detector->kind,
                        .source = h->source,
                        .problem = problem,
                        .attempt = h->attempt};
    if (job.detector == BE_OCLGRIND)
        return run_under_oclgrind(h, job, run, error);
    if (job.detector == BE_COMPUTE_SANITIZER)
        return run_under_sanitizer(job, run, error);
    return be_run_child(&job, run, error);
}

// The child was stopped, or the detector abandoned the kernel.
static void judge_early_end(hearing *h, const be_child_run *run)
{
    const be_child_record *record = &run->record;
    const char *failure = run->findings.failure;
    const char *words = failure[0] ? failure : run->last_words;
    be_verdict_outcome outcome = record->in_student_code ? BE_VERDICT_WRONG : BE_VERDICT_BROKEN;
    const char *headline = "crashed";
    char why[1024];
    if (run->out_of_time) {
        headline = "over the time limit";
        be_format(why, sizeof why,
                  "it was stopped after %g s. Is there an endless loop? If the kernel is only "
                  "slow,\n  allow more with --seconds.",
                  record->seconds);
        // The limit can fall between two launches of a slow kernel.
        outcome = record->compiles ? BE_VERDICT_WRONG : outcome;
    } else if (run->out_of_memory || strstr(failure, "Insufficient")) {
        headline = "over the memory limit";
        be_format(why, sizeof why, "it needed over %d GiB. Is there a huge array, or a recursion?",
                  BE_CHILD_GIB);
        outcome = failure[0] ? BE_VERDICT_WRONG : outcome;
    } else if (run->printed_too_much) {
        headline = "printed too much";
        be_format(why, sizeof why, "it was stopped. Is there a printf in an endless loop?");
    } else if (be_starts_with(failure, "Undefined external function")) {
        headline = "does not compile";
        be_format(why, sizeof why, BE_STUDENT_FILE ": %s", failure);
        outcome = BE_VERDICT_WRONG;
        h->verdict.compiles = false;
    } else if (record->detector != BE_NO_DETECTOR && (record->in_student_code || failure[0])) {
        bool is_explained = be_found_any(&run->findings);
        headline = is_explained ? be_first_fault(&run->findings) : "the detector failed";
        outcome = is_explained ? BE_VERDICT_WRONG : BE_VERDICT_BROKEN;
        be_format(why, sizeof why, "the detector stopped (status %d). %s", run->status, words);
    } else {
        headline = record->in_student_code ? headline : "the checker or problem.c crashed";
        be_format(why, sizeof why, "it ended with %s. %s",
                  run->status > 128 ? strsignal(run->status - 128) : "an error", words);
    }
    decide(h, outcome, headline, NULL);
    be_text_print(&h->body, "\nWith %s:\n  %s\n",
                  record->this_case[0] ? record->this_case : "no case", why);
}

static void judge_counts(hearing *h, const be_child_run *run)
{
    if (h->detector->kind != BE_OCLGRIND)
        decide(h, BE_VERDICT_BROKEN, "output correct, counts unchecked",
               "Counting needs Oclgrind. Install it with: sudo apt-get install oclgrind");
    else if (run->no_counts.status != BE_OK)
        decide(h, BE_VERDICT_BROKEN, "output correct, counts unchecked", run->no_counts.message);
    else if (run->counts.launches == 0)
        decide(h, BE_VERDICT_BROKEN, "output correct, counts unchecked",
               "The plug-in counted no launch.");
    else if (!be_check_limits(h->exercise, &run->counts, &h->body))
        decide(h, BE_VERDICT_WRONG, "output correct, but over a limit", NULL);
}

static void judge_right_output(hearing *h, const be_child_run *run)
{
    char headline[sizeof h->headline];
    h->verdict.output_right = true;
    if (h->detector->kind == BE_NO_DETECTOR) {
        decide(h, BE_VERDICT_UNCHECKED, "output correct, races unchecked", h->detector->why);
        return;
    }
    if (be_found_any(&run->findings)) {
        be_format(headline, sizeof headline, "the output is right this time, but there is %s",
                  be_first_fault(&run->findings));
        decide(h, BE_VERDICT_WRONG, headline, NULL);
        return;
    }
    h->verdict.is_clean = true;
    bool is_oclgrind = h->detector->kind == BE_OCLGRIND;
    be_format(headline, sizeof headline, "right in %d case%s, and %s found no fault",
              run->record.cases, run->record.cases == 1 ? "" : "s",
              is_oclgrind ? "Oclgrind" : "compute-sanitizer");
    decide(h, BE_VERDICT_PASSED, headline,
           is_oclgrind ? NULL
                       : "It cannot see races in global memory, or uninitialised shared memory. "
                         "Oclgrind can.");
    if (h->values_untracked)
        be_text_print(&h->body, "\nUninitialised reads were not checked: Oclgrind cannot follow "
                                "values through this kernel.\n");
    if (h->exercise->limit_count > 0)
        judge_counts(h, run);
    h->verdict.within_limits = h->verdict.outcome == BE_VERDICT_PASSED;
}

// Each line is marked, so that nothing a kernel prints can be taken for the checker's word.
static void show_printed(hearing *h, const char *printed)
{
    char line[90];
    if (printed[0])
        be_text_print(&h->body, "\nThe start of what the kernel printed:\n");
    for (int i = 0; i < MOST_PRINTED_LINES && be_take_line(&printed, line, sizeof line); i++)
        be_text_print(&h->body, "  | %s\n", line);
}

static void weigh(hearing *h, const be_child_run *run)
{
    const be_child_record *record = &run->record;
    h->verdict.compiles = record->compiles;
    if (!record->finished || (run->findings.failure[0] && record->compiles))
        judge_early_end(h, run);
    else if (record->outcome == BE_VERDICT_PASSED)
        judge_right_output(h, run);
    else
        decide(h, record->outcome, record->headline, record->message);

    if (h->verdict.outcome == BE_VERDICT_BROKEN && h->detector->kind == BE_NO_DETECTOR)
        be_text_print(&h->body, "\n%s\n", h->detector->why);
    be_tell_findings(&run->findings, h->source, &h->body);
    if (record->faulty_case[0] && be_found_any(&run->findings))
        be_text_print(&h->body, "\nThe detector's first report was with %s.\n",
                      record->faulty_case);
    show_printed(h, run->printed);
    if (h->verdict.outcome == BE_VERDICT_WRONG && record->compiles)
        be_text_print(&h->body, "\nThe inputs came from --seed %" PRIu64 ".\n", record->seed);
}

static void hear(hearing *h)
{
    be_error error = {0};
    if (h->exercise->run[0]) {
        decide(h, BE_VERDICT_UNSUPPORTED, "this is host code, and needs an NVIDIA GPU", NULL);
        be_text_print(&h->body, "\nIn %s, run:\n  %s\n", h->exercise->folder, h->exercise->run);
        return;
    }
    h->source = read_source(h->attempt->file, &error);
    be_child_run run;
    if (!h->source && error.status == BE_FAILED) // out of memory, which is not the file's fault
        decide(h, BE_VERDICT_BROKEN, "the checker could not read the file", error.message);
    else if (!h->source)
        decide(h, BE_VERDICT_UNREADABLE, error.message, NULL);
    else if (h->detector->kind != BE_NO_DETECTOR && !h->detector->is_proved)
        decide(h, BE_VERDICT_BROKEN, "the detector cannot be trusted", h->detector->why);
    else if (!run_cases(h, &run, &error))
        decide(h, BE_VERDICT_BROKEN, "the checker could not run", error.message);
    else
        weigh(h, &run);
}

// Puts in the file's real name, and takes out what could drive a terminal.
static void write_report(hearing *h)
{
    static const char *const words[] = {
        [BE_VERDICT_PASSED] = "passed",           [BE_VERDICT_WRONG] = "failed",
        [BE_VERDICT_UNSUPPORTED] = "unsupported", [BE_VERDICT_UNREADABLE] = "not judged",
        [BE_VERDICT_UNCHECKED] = "not a pass",    [BE_VERDICT_BROKEN] = "not judged"};
    const char *name = h->attempt->shown_as ? h->attempt->shown_as : h->attempt->file;
    be_text whole = {0};
    be_text_print(&whole, "%s: %s: %s\n", h->exercise->name,
                  h->exercise->run[0] ? "not judged" : words[h->verdict.outcome], h->headline);
    const char *rest = h->body.data ? h->body.data : "";
    for (const char *at; (at = strstr(rest, BE_STUDENT_FILE)); rest = at + strlen(BE_STUDENT_FILE))
        be_text_print(&whole, "%.*s%s", (int)(at - rest), rest, name);
    be_text_print(&whole, "%s", rest);

    char *report = h->verdict.report;
    be_format(report, sizeof h->verdict.report, "%s",
              whole.failed ? "out of memory\n" : whole.data);
    be_text_free(&whole);
    be_repair_utf8(report);
    for (char *at = report; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = ' ';
}

be_verdict be_judge(const be_detector *detector, const be_exercise *exercise,
                    const be_attempt *attempt)
{
    hearing h = {.detector = detector, .exercise = exercise, .attempt = attempt};
    hear(&h);
    write_report(&h);
    be_text_free(&h.body);
    free(h.source);
    return h.verdict;
}

int be_verdict_status(const be_verdict *verdict)
{
    if (verdict->outcome == BE_VERDICT_PASSED)
        return 0;
    return verdict->outcome == BE_VERDICT_WRONG ? 1 : 2;
}
