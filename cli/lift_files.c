// The numbers that go into `breakeven lift`, and the CSV that comes out.
#include "cli/lift.h"

#include "src/support/csv.h"
#include "src/support/digits.h"
#include "src/support/file.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_finite(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool lift_read_parameter(const be_flag *flag, const char *text, be_error *error)
{
    lift_parameters *parameters = flag->target;
    size_t length = strcspn(text, "=");
    double value = 0;
    if (length == 0 || !text[length] || !read_finite(text + length + 1, &value))
        return be_fail(error, BE_BAD_INPUT,
                       "%s takes a name and a number, as in steps=100, not '%s'", flag->name,
                       be_show_typed(text).text);
    if (length >= LIFT_NAME_SIZE || parameters->count == LIFT_MOST_PARAMETERS)
        return be_fail(error, BE_BAD_INPUT, "%s takes up to %d names, of up to %d characters",
                       flag->name, LIFT_MOST_PARAMETERS, LIFT_NAME_SIZE - 1);
    char *name = parameters->names[parameters->count];
    be_format(name, LIFT_NAME_SIZE, "%.*s", (int)length, text);
    parameters->list[parameters->count++] = (be_lift_parameter){name, value};
    return true;
}

bool lift_read_timeout(const be_flag *flag, const char *text, be_error *error)
{
    double *seconds = flag->target;
    return (read_finite(text, seconds) && *seconds >= 0) ||
           be_fail(error, BE_BAD_INPUT,
                   "%s takes seconds, such as 2.5, or 0 for no limit, not '%s'", flag->name,
                   be_show_typed(text).text);
}

// The row's width, less the empty fields that follow its first `least`.
static size_t used_width(const be_csv *csv, size_t least)
{
    size_t width = be_csv_width(csv);
    while (width > least && !be_csv_field(csv, width - 1)[0])
        width--;
    return width;
}

double *lift_read_data(const char *path, size_t *count, be_error *error)
{
    be_text numbers = {0}; // the bytes of an array of doubles
    be_csv *csv = be_csv_open(path, error);
    size_t columns = 0;
    for (size_t row = 0; csv && error->status == BE_OK && be_csv_next(csv, error); row++) {
        // A separator may end every line, but a missing cell would shift all that follow it.
        size_t width = used_width(csv, columns);
        if (row == 0)
            columns = width;
        if (row == 0 && be_csv_is_header(csv))
            continue;
        double value = 0;
        for (size_t i = 0; i < width && be_csv_number(csv, i, &value, error); i++)
            be_text_add(&numbers, (const char *)&value, sizeof value);
    }
    be_csv_close(csv);
    *count = numbers.length / sizeof(double);
    if (*count == 0 && !numbers.failed)
        be_set_error(error, BE_BAD_INPUT, "%s holds no numbers", path);
    if (error->status == BE_OK)
        return (void *)be_text_finish(&numbers, error);
    be_text_free(&numbers);
    return NULL;
}

static bool write_rows(FILE *file, void *context, be_error *error)
{
    (void)error;
    const lift_job *job = context;
    size_t outputs = (size_t)be_lift_outputs(job->lift);
    if (job->outputs == 0)
        fputs("sample\n", file);
    for (size_t k = 0; k < job->outputs; k++)
        fprintf(file, "out%zu%c", k, k + 1 < outputs ? ',' : '\n');

    const double *next = job->host.samples;
    char row[BE_LIFT_MOST_OUTPUTS * BE_DIGITS_SIZE];
    for (size_t run = 0; run < job->runs && !ferror(file); run++) {
        char *end = row;
        for (size_t k = 0; k < outputs; k++, next++) {
            end = be_write_digits(end, isnan(*next) ? NAN : *next); // never "-nan"
            *end++ = k + 1 < outputs ? ',' : '\n';
        }
        fwrite(row, 1, (size_t)(end - row), file);
    }
    return true;
}

bool lift_write_csv(lift_job *job, be_error *error)
{
    fflush(stdout); // OUT may be /dev/stdout
    return be_write_stream(job->csv, write_rows, job, error);
}
