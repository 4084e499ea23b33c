// From a CSV file to its header, rows and fields, and from a field back to text.
#include "src/support/csv.h"

#include "src/support/c_locale.h"
#include "src/support/csv_state.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// In the order of a guess: a file with semicolons may have commas in its numbers, and any file
// may be padded with spaces.
static const char separators[] = "\t;, ";

be_csv *be_csv_open(const char *path, be_error *error)
{
    be_csv *csv = calloc(1, sizeof *csv);
    if (!csv)
        be_set_error(error, BE_FAILED, "out of memory");
    else if (be_lines_open(&csv->lines, path, error))
        return csv;
    be_csv_close(csv);
    return NULL;
}

void be_csv_close(be_csv *csv)
{
    if (!csv)
        return;
    be_lines_close(&csv->lines);
    be_text_free(&csv->row);
    be_text_free(&csv->texts);
    free(csv->fields);
    free(csv);
}

size_t be_csv_width(const be_csv *csv)
{
    return csv->width;
}

const char *be_csv_field(const be_csv *csv, size_t column)
{
    return column < csv->width ? csv->texts.data + csv->fields[column].start : "";
}

bool be_csv_fail_at(const be_csv *csv, size_t column, const char *message, be_error *error)
{
    size_t line = column < csv->width ? csv->fields[column].line : csv->lines.number;
    return be_fail(error, BE_BAD_INPUT, "%s, line %zu, column %zu: %s", csv->lines.path, line,
                   column + 1, message);
}

bool be_csv_refuse(const be_csv *csv, size_t column, const char *complaint, be_error *error)
{
    const char *text = be_csv_field(csv, column);
    char shown[48], message[256];
    be_format(shown, sizeof shown, "%s", text);
    for (char *c = shown; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    be_format(message, sizeof message, "'%s%s' %s", shown, text[strlen(shown)] ? "..." : "",
              complaint);
    return be_csv_fail_at(csv, column, message, error);
}

// Splitting a row into fields

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

static size_t skip_padding(const char *row, size_t at, char separator)
{
    while (row[at] == ' ' || (row[at] == '\t' && separator != '\t'))
        at++;
    return at;
}

static bool start_field(be_csv *csv, size_t line, be_error *error)
{
    if (csv->width == csv->capacity) {
        be_csv_cell *fields = realloc(csv->fields, (2 * csv->capacity + 8) * sizeof *fields);
        if (!fields)
            return be_fail(error, BE_FAILED, "out of memory");
        csv->fields = fields;
        csv->capacity = 2 * csv->capacity + 8;
    }
    csv->fields[csv->width++] = (be_csv_cell){csv->texts.length, line};
    return true;
}

// Moves `at` from an opening quote to just past the closing one, reading more lines if need be.
static bool take_quoted(be_csv *csv, size_t *at, size_t *line, bool may_read, be_error *error)
{
    for (size_t i = *at + 1;; i++) {
        if (i == csv->row.length) {
            if (may_read)
                be_text_add(&csv->row, "\n", 1);
            if (!may_read || !be_lines_next(&csv->lines, &csv->row, error))
                return be_csv_fail_at(csv, csv->width - 1, "this quote is never closed", error);
        }
        const char *row = csv->row.data;
        if (row[i] == '"' && row[++i] != '"') {
            *at = i;
            return true;
        }
        *line += row[i] == '\n';
        be_text_add(&csv->texts, row + i, 1);
    }
}

static size_t take_plain(be_csv *csv, size_t at, char separator)
{
    const char *row = csv->row.data;
    size_t end = at + strcspn(row + at, separator == ' ' ? " \t" : (char[]){separator, '\0'});
    size_t last = end;
    while (last > at && is_space(row[last - 1]))
        last--;
    be_text_add(&csv->texts, row + at, last - at);
    be_text_add(&csv->texts, "", 1);
    return end;
}

static bool split(be_csv *csv, char separator, bool may_read, be_error *error)
{
    csv->width = csv->texts.length = 0;
    size_t line = csv->row_line;
    size_t at = csv->row_is_comment ? strspn(csv->row.data, " #") : 0;
    do {
        at = skip_padding(csv->row.data, at, separator);
        if (separator == ' ' && at == csv->row.length)
            break;
        if (!start_field(csv, line, error) ||
            (csv->row.data[at] == '"' && !take_quoted(csv, &at, &line, may_read, error)))
            return false;
        at = take_plain(csv, at, separator);
    } while (csv->row.data[at++]);
    return !csv->texts.failed || be_fail(error, BE_FAILED, "out of memory");
}

static char guess_separator(be_csv *csv)
{
    if (csv->declared_separator)
        return csv->declared_separator;
    const char *best = strchr(separators, ' ');
    bool quoted = false;
    for (const char *c = csv->row.data; *c; c++) {
        quoted ^= *c == '"';
        const char *found = quoted ? NULL : strchr(separators, *c);
        // A tab beside another separator is padding.
        bool padding = *c == '\t' && c > csv->row.data && (c[-1] == ',' || c[-1] == ';');
        if (found && found < best && !padding)
            best = found;
    }
    // With a quote left open, the row's first line may show no separator at all.
    return (char)(quoted && *best == ' ' ? ',' : *best);
}

// Reading rows

// A spreadsheet's errors start with # too, and skipping them would lose rows in silence.
static bool is_comment(const char *line)
{
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
    line += strspn(line, " ");
    if (*line != '#')
        return false;
    for (size_t i = 0; i < BE_LENGTH(errors); i++)
        if (strncmp(line, errors[i], strlen(errors[i])) == 0)
            return false;
    return true;
}

static bool declares_separator(be_csv *csv)
{
    const char *line = csv->row.data + (csv->row.data[0] == '"');
    if (csv->lines.number > 1 || strncasecmp(line, "sep=", 4) != 0 || !line[4])
        return false;
    csv->declared_separator = line[4];
    return true;
}

// The number of fields up to the last that holds anything.
static size_t filled_width(const be_csv *csv)
{
    size_t width = csv->width;
    while (width > 0 && !*be_csv_field(csv, width - 1))
        width--;
    return width;
}

// Reads the next comment, or the next row that is not empty. `used` is what the row was split at.
static bool read_row(be_csv *csv, char *used, be_error *error)
{
    for (;;) {
        csv->row.length = csv->width = 0;
        if (!be_lines_next(&csv->lines, &csv->row, error))
            return false;
        csv->row_line = csv->lines.number;
        csv->row_is_comment = is_comment(csv->row.data);
        if (csv->row_is_comment)
            return true;
        if (declares_separator(csv))
            continue;
        *used = (char)(csv->separator ? csv->separator : guess_separator(csv));
        if (!split(csv, *used, true, error))
            return false;
        if (filled_width(csv) > 0)
            return true;
    }
}

bool be_csv_next(be_csv *csv, be_error *error)
{
    char used = csv->separator;
    while (!csv->row_is_unread) {
        if (!read_row(csv, &used, error))
            return false;
        csv->row_is_unread = !csv->row_is_comment;
    }
    csv->row_is_unread = false;
    csv->separator = used;
    if (!csv->table_width)
        csv->table_width = csv->width;
    // Either would put numbers under the wrong names.
    if (filled_width(csv) > csv->table_width)
        return be_csv_refuse(csv, filled_width(csv) - 1,
                             used == ',' ? "is beyond the last column; is a comma a decimal mark?"
                                         : "is beyond the last column",
                             error);
    if (used == ' ' && csv->width < csv->table_width)
        return be_csv_fail_at(csv, csv->width, "the row ends before this column", error);
    return true;
}

// Finding the header

// How many columns have this name, in the same letter case or else in any. `column` is the last.
static size_t count_named(const be_csv *csv, const char *name, size_t *column)
{
    size_t count = 0;
    locale_t before = be_enter_c_locale();
    for (int any_case = 0; any_case <= 1 && count == 0; any_case++)
        for (size_t i = 0; i < csv->width; i++)
            if ((any_case ? strcasecmp : strcmp)(be_csv_field(csv, i), name) == 0) {
                *column = i;
                count++;
            }
    be_leave_c_locale(before);
    return count;
}

// The separator with which this row has every name, or 0.
static char header_separator(be_csv *csv, const char *const *names, size_t count)
{
    const char declared[] = {csv->declared_separator, '\0'};
    for (const char *separator = *declared ? declared : separators; *separator; separator++) {
        size_t found = 0, column;
        if (!split(csv, *separator, false, NULL))
            continue;
        while (found < count && count_named(csv, names[found], &column))
            found++;
        if (found == count)
            return *separator;
    }
    return 0;
}

static bool no_header(const be_csv *csv, size_t line, const char *const *names, size_t count,
                      be_error *error)
{
    char list[256] = "";
    for (size_t i = 0, length = 0; i < count; i++, length = strlen(list))
        be_format(list + length, sizeof list - length, "%s%s",
                  i == 0 ? "" : (i + 1 < count ? ", " : " and "), names[i]);
    if (line == 0)
        return be_fail(error, BE_BAD_INPUT, "%s is empty; it needs a header that names %s",
                       csv->lines.path, list);
    return be_fail(error, BE_BAD_INPUT, "%s, line %zu: expected a header that names %s",
                   csv->lines.path, line, list);
}

// A title or a comment may mention the names too ("M and e, in radians"). So the header is the
// last row with the names before the first row without them.
bool be_csv_find_columns(be_csv *csv, const char *const *names, size_t count, size_t *columns,
                         be_error *error)
{
    enum { MOST_TITLES = 100 };
    be_error failure = {0}, repeated = {0};
    size_t first_line = 0, titles = 0;
    bool in_comment = false;
    char used;
    while (titles < MOST_TITLES && !csv->row_is_unread && read_row(csv, &used, &failure)) {
        if (csv->row_is_comment && csv->separator && !in_comment)
            continue;
        char separator = header_separator(csv, names, count);
        if (separator) {
            csv->separator = separator;
            csv->table_width = csv->width;
            in_comment = csv->row_is_comment;
            repeated.status = BE_OK;
            for (size_t i = 0; i < count; i++)
                if (count_named(csv, names[i], &columns[i]) > 1)
                    be_csv_refuse(csv, columns[i], "is the name of two columns", &repeated);
        } else if (!csv->row_is_comment) {
            csv->row_is_unread = csv->separator && split(csv, csv->separator, false, &failure) &&
                                 (!in_comment || csv->width == csv->table_width);
            if (!csv->row_is_unread)
                csv->separator = 0;
            if (titles++ == 0)
                first_line = csv->row_line;
        }
    }
    const be_error *cause = failure.status ? &failure : &repeated;
    if (!failure.status && !csv->separator)
        return no_header(csv, first_line, names, count, error);
    return !cause->status || be_fail(error, cause->status, "%s", cause->message);
}

// Writing

void be_csv_write_field(FILE *out, const char *text)
{
    if (*text && *text != '#' && !strpbrk(text, "\",; \t\r\n")) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}
