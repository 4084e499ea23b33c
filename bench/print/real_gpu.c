#include "bench/print/print.h"
#include "src/support/installation.h"

#include "src/device/device.h"
#include "src/support/embedded.h"
#include "src/support/file.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const be_row *counterpart(const be_results *other, const be_row *row)
{
    be_name name = be_row_name(row);
    for (size_t i = 0; i < other->row_count; i++)
        if (other->rows[i].outcome == BE_MEASURED &&
            strcmp(be_row_name(&other->rows[i]).text, name.text) == 0)
            return &other->rows[i];
    return NULL;
}

// Keeps `other` if it ran one of these device stages on a GPU, and frees it if not.
static bool keep_if_useful(const be_results *results, be_results *other)
{
    for (size_t i = 0; other->context.device.is_gpu && i < results->row_count; i++)
        if (results->rows[i].on_device && counterpart(other, &results->rows[i]))
            return true;
    be_results_free(other);
    return false;
}

// Looks for this lab's file in each results/recorded/MACHINE/ that came with the program.
static bool find_recorded(const be_results *results, be_results *other)
{
    char data[BE_MAX_PATH];
    char folder[BE_MAX_PATH];
    be_data_folder(data);
    be_format(folder, sizeof folder, "%s/results/recorded", data);
    struct dirent **machines = NULL;
    int count = scandir(folder, &machines, NULL, alphasort);
    bool found = false;
    for (int i = 0; i < count; i++) {
        char path[BE_MAX_PATH];
        be_error ignored = {0};
        be_format(path, sizeof path, "%s/%s/%s.json", folder, machines[i]->d_name,
                  results->context.lab);
        if (!found && machines[i]->d_name[0] != '.' && be_read_results(path, other, &ignored))
            found = keep_if_useful(results, other);
        free(machines[i]);
    }
    free((void *)machines);
    return found;
}

static bool find_published(const be_results *results, be_results *other)
{
    static const char folder[] = "results/published/";
    for (const be_embedded_file *file = be_embedded_files; file->path; file++) {
        be_error ignored = {0};
        if (strncmp(file->path, folder, strlen(folder)) == 0 &&
            be_parse_results(file->path, file->text, other, &ignored) &&
            keep_if_useful(results, other))
            return true;
    }
    return false;
}

static void print_side(FILE *out, const be_results *results, const be_row *row)
{
    fprintf(out, " %12s %10s", be_show_time(be_median(row, BE_CALL)).text,
            be_show_ratio(be_speedup(row, BE_CALL, be_find_stage(results, row, "serial"))).text);
}

static void print_comparison(FILE *out, const be_results *results)
{
    be_results other = {0};
    if (results->context.device.is_gpu ||
        !(find_recorded(results, &other) || find_published(results, &other)))
        return;

    fputc('\n', out);
    be_set_style(out, BE_BOLD);
    be_print_wrapped(out, "", "A real GPU for comparison, not measured here: %s",
                     other.context.device.name);
    be_set_style(out, BE_PLAIN);
    if (other.context.source[0])
        be_print_wrapped(out, "Published: ", "%s", other.context.source);
    else
        be_print_wrapped(out, "Recorded: ", "%.10s, beside %s", other.context.date,
                         other.context.cpu);

    const be_row *previous = NULL;
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        const be_row *there = counterpart(&other, row);
        if (!there)
            continue;
        if (!previous || !be_same_case(previous, row)) {
            char title[BE_NAME_SIZE];
            be_format(title, sizeof title, "%s, %s, %s", row->operation,
                      be_show_count(row->size).text, be_type_name(row->dtype));
            fprintf(out, "%-30.30s %12s %10s %12s %10s\n", title, "here", "vs serial", "there",
                    "vs serial");
        }
        previous = row;
        fprintf(out, "%-30.30s", be_row_label(results, row).text);
        print_side(out, results, row);
        print_side(out, &other, there);
        fputc('\n', out);
    }
    be_results_free(&other);
}

// A simulated stage has no time here, and ran at a size of its own. So it takes a place beside the
// CPU's stages of its operation, as a row with no samples.
static void add_simulated_stages(be_results *list, const be_results *results, const be_row *host)
{
    for (size_t i = 0; i < results->simulated_count; i++) {
        be_row row = results->simulated[i];
        row.size = host->size;
        if (be_same_case(&row, host))
            list->rows[list->row_count++] = row;
    }
}

void be_print_real_gpu(FILE *out, const be_results *results)
{
    if (results->simulated_count == 0) {
        print_comparison(out, results);
        return;
    }
    be_results list = {.context = results->context}; // it only borrows the rows
    size_t cases = 0;
    for (size_t i = 0; i < results->row_count; i++)
        cases += be_opens_case(results, i);
    list.rows = calloc(results->row_count + cases * results->simulated_count + 1, sizeof(be_row));
    for (size_t i = 0; list.rows && i < results->row_count; i++) {
        list.rows[list.row_count++] = results->rows[i];
        if (i + 1 == results->row_count || be_opens_case(results, i + 1))
            add_simulated_stages(&list, results, &results->rows[i]);
    }
    print_comparison(out, &list);
    free(list.rows);
}
