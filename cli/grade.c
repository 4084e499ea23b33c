// breakeven grade: marks for one submission in Gradescope's format, or for a class as CSV.
#include "cli/commands.h"
#include "cli/grade_output.h"
#include "cli/output.h"
#include "src/support/flags.h"
#include "src/support/history.h"
#include "src/support/host.h"
#include "src/support/outputs.h"
#include "src/support/process.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "Usage: breakeven grade DIR [--seed S] [--out results.json]\n"
    "       breakeven grade DIR --batch [--seed S] [--out marks.csv]\n\n"
    "Marks the files called NAME.cu in DIR, with partial credit, in Gradescope's format.\n"
    "With --batch, each folder in DIR is a submission, and gets a row of a CSV file.\n"
    "The status is 0 when the marks are written, whatever they are.\n"
    "Students' code runs under time and memory limits, but not in a sandbox.\n\n";

static const char *const visibilities[] = {"visible", "after_due_date", "after_published"};

typedef struct {
    const char *folder, *output, *only;
    bool is_batch;
    bool has_history; // the output is the usual file, under whatever name
} request;

static atomic_int stop_signal;

static void note_signal(int number)
{
    stop_signal = number;
    be_stop_processes();
}

// So that the run's cache is removed on the way out. What nohup ignores stays ignored.
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < BE_LENGTH(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

// Nine digits at most, so that a spreadsheet keeps them all.
static uint64_t draw_seed(void)
{
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0)
        bits = (uint64_t)(be_now() * 1e9);
    return bits % 1000000000;
}

// A dangling link or an archive is someone's work, and gets a row that says so. Other loose files,
// such as an earlier marks.csv, are not.
static bool is_submission(const char *path)
{
    static const char *const suffixes[] = {".zip", ".tar", ".gz", ".tgz", ".7z", ".rar", ".cu"};
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return true;
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < BE_LENGTH(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

static bool is_own_history(const char *path)
{
    struct stat folder, history;
    return stat(path, &folder) == 0 && stat(BE_HISTORY_FOLDER, &history) == 0 &&
           folder.st_dev == history.st_dev && folder.st_ino == history.st_ino;
}

static bool find_submissions(const request *asked, marks_sheet *sheet, be_error *error)
{
    be_paths names;
    if (!be_list_folder(asked->folder, &names, error))
        return false;
    sheet->submissions = calloc(asked->is_batch ? names.count + 1 : 1, sizeof(be_submission));
    if (!sheet->submissions) {
        be_set_error(error, BE_FAILED, "out of memory");
    } else if (!asked->is_batch) {
        be_format(sheet->submissions[sheet->count++].folder, BE_MAX_PATH, "%s", asked->folder);
    } else {
        for (size_t i = 0; i < names.count; i++) {
            be_submission *next = &sheet->submissions[sheet->count];
            be_format(next->name, sizeof next->name, "%s", names.items[i]);
            be_format(next->folder, sizeof next->folder, "%s/%s", asked->folder, names.items[i]);
            if (is_own_history(next->folder))
                fprintf(stderr, "Passing over %s: it holds earlier marks\n",
                        one_line(next->name).text);
            else if (is_submission(next->folder))
                sheet->count++;
            else
                fprintf(stderr, "Passing over %s: not a folder\n", one_line(next->name).text);
        }
    }
    be_paths_free(&names);
    return sheet->count ||
           be_fail(error, BE_BAD_INPUT, "%s holds no folder of a submission", asked->folder);
}

static bool spares(const request *asked, const char *input, be_error *error)
{
    const be_files files = {
        .outputs = {{.flag = "--out", .path = asked->output, .has_history = asked->has_history}},
        .inputs = {input}};
    return be_check_outputs(&files, error);
}

static bool spares_submission(const request *asked, const char *folder, be_error *error)
{
    be_paths paths = {0};
    be_list_kernel_files(folder, &paths, &(be_error){0}); // a fault is reported when it is marked
    bool spared = spares(asked, folder, error);
    for (size_t i = 0; spared && i < paths.count; i++) {
        char file[BE_MAX_PATH];
        be_format(file, sizeof file, "%s/%s", folder, paths.items[i]);
        spared = spares(asked, file, error);
    }
    be_paths_free(&paths);
    return spared;
}

static bool check_output(const request *asked, const marks_sheet *sheet, be_error *error)
{
    const be_exercises *exercises = &sheet->assignment.exercises;
    for (size_t i = 0; i < exercises->count; i++) {
        char problem[BE_MAX_PATH];
        be_format(problem, sizeof problem, "%s/problem.c", exercises->items[i].folder);
        if (!spares(asked, exercises->items[i].starter, error) || !spares(asked, problem, error))
            return false;
    }
    for (size_t i = 0; i < sheet->count; i++)
        if (!spares_submission(asked, sheet->submissions[i].folder, error))
            return false;
    return true;
}

static bool save(const request *asked, marks_sheet *sheet, be_error *error)
{
    bool (*write)(FILE *, void *, be_error *) =
        asked->is_batch ? write_marks_csv : write_gradescope_json;
    if (!asked->has_history)
        return be_write_stream(asked->output, write, sheet, error);
    char kept[BE_MAX_PATH];
    if (!be_write_with_history(asked->output, write, sheet, kept, error))
        return false;
    if (kept[0])
        printf("Moved the earlier marks to %s\n", kept);
    return true;
}

static bool write_one(const request *asked, marks_sheet *sheet, be_error *error)
{
    const be_submission *submission = sheet->submissions;
    if (submission->fault.status != BE_OK)
        return be_fail(error, submission->fault.status, "%s", submission->fault.message);
    for (size_t i = 0; i < sheet->assignment.exercises.count; i++)
        if (isnan(submission->marks[i].score))
            return be_fail(error, BE_FAILED, "no marks were written: %s cannot be judged\n%s",
                           sheet->assignment.exercises.items[i].name,
                           submission->marks[i].verdict.report);
    if (!save(asked, sheet, error))
        return false;
    print_marks(stdout, sheet);
    printf("Wrote %s, with seed %" PRIu64 ".\n", asked->output, sheet->assignment.seed);
    return true;
}

static bool write_batch(const request *asked, marks_sheet *sheet, be_error *error)
{
    if (!save(asked, sheet, error))
        return false;
    printf("Wrote %s: %zu submission%s, with seed %" PRIu64 ".\n", asked->output, sheet->count,
           sheet->count == 1 ? "" : "s", sheet->assignment.seed);
    for (size_t i = 0; i < sheet->count; i++)
        if (isnan(be_total(&sheet->assignment, &sheet->submissions[i])))
            return be_fail(error, BE_FAILED,
                           "the checker failed on a file of %s; rows like it have no score",
                           one_line(sheet->submissions[i].name).text);
    return true;
}

static void grade(request *asked, marks_sheet *sheet, be_error *error)
{
    const char *usual = asked->is_batch ? "marks.csv" : "results.json";
    const char *output = asked->output = asked->output ? asked->output : usual;
    asked->has_history = strcmp(output, usual) == 0 || be_is_same_file(output, usual);
    const char *suffix = strrchr(output, '.');
    if (suffix && strcasecmp(suffix, ".cu") == 0) {
        be_set_error(error, BE_BAD_INPUT, "--out is for the marks, and %s names a kernel", output);
        return;
    }
    if (!be_choose_exercises(asked->only, &sheet->assignment.exercises, error))
        return;
    catch_signals();
    if (find_submissions(asked, sheet, error) && check_output(asked, sheet, error) &&
        be_mark_submissions(&sheet->assignment, sheet->submissions, sheet->count, error))
        (asked->is_batch ? write_batch : write_one)(asked, sheet, error);
    for (size_t i = 0; i < sheet->count; i++)
        be_submission_free(&sheet->submissions[i]);
    free(sheet->submissions);
    be_exercises_free(&sheet->assignment.exercises);
}

// Each job may take a gigabyte or so, and one that was killed for memory would lose its mark.
static size_t default_jobs(void)
{
    size_t threads = (size_t)be_describe_host().threads;
    size_t gigabytes = be_host_free_bytes() >> 30;
    size_t jobs = threads < gigabytes ? threads : gigabytes;
    return jobs ? jobs : 1;
}

int grade_command(int argc, char **argv)
{
    be_error error = {0};
    request asked = {0};
    marks_sheet sheet = {
        .assignment = {.seed = draw_seed(), .jobs = default_jobs(), .stop = &stop_signal}};
    size_t seconds = 0;
    int visibility = 0;
    bool help = false;
    const be_flag flags[] = {
        {"--out", "FILE", "the marks (default: results.json, or marks.csv)", be_read_text,
         (void *)&asked.output},
        {"--seed", "S", "chooses the inputs (default: drawn, and recorded)", be_read_seed,
         &sheet.assignment.seed},
        {"--only", "a,b", "the labs and exercises to mark, such as lab3,block_sum", be_read_text,
         (void *)&asked.only},
        {"--batch", NULL, "mark each folder in DIR", be_read_switch, &asked.is_batch},
        {"--jobs", "N", "files to judge at once (default: one for each CPU)", be_read_size,
         &sheet.assignment.jobs},
        {"--seconds", "N", "the CPU time allowed to each file (default: 10)", be_read_size,
         &seconds},
        {"--visibility", "visible|after_due_date|after_published", "when students see the marks",
         be_read_choice, &visibility},
        {"--help", NULL, "show this", be_read_switch, &help},
        {0},
    };
    int folders;
    if (!be_parse_flags(argc, argv, (const be_flag *const[]){flags, NULL}, &folders, &error))
        return end_command("grade", &error);
    if (help) {
        fputs(usage, stdout);
        be_print_flags(stdout, flags);
    } else if (folders != 1) {
        be_set_error(&error, BE_BAD_INPUT, "needs one folder, not %d", folders);
    } else {
        asked.folder = argv[1];
        sheet.visibility = visibilities[visibility];
        sheet.assignment.seconds = (double)seconds;
        sheet.assignment.progress = asked.is_batch ? stderr : NULL;
        grade(&asked, &sheet, &error);
    }
    return end_command("grade", &error);
}
