// From a CSV field to a number, in the spellings that spreadsheets and other programs use.
#include "src/support/c_locale.h"
#include "src/support/csv_state.h"

#include <stdlib.h>
#include <string.h>

static bool parse_plain(const char *text, double *value)
{
    char *end;
    locale_t before = be_enter_c_locale();
    *value = strtod(text, &end);
    be_leave_c_locale(before);
    return end != text && end[strspn(end, " \t")] == '\0';
}

// Also takes a decimal comma, Fortran's exponent (1.5D-3), a typeset minus and no-break spaces.
static bool parse_number(const be_csv *csv, const char *text, double *value)
{
    if (parse_plain(text, value))
        return true;
    char plain[128];
    size_t length = 0;
    for (; *text && length + 1 < sizeof plain; text++) {
        char c = *text;
        if (c == ',' && csv->separator != ',') {
            c = '.';
        } else if (c == 'D' || c == 'd') {
            c = 'e';
        } else if (strncmp(text, "\xE2\x88\x92", 3) == 0) {
            c = '-';
            text += 2;
        } else if (strncmp(text, "\xC2\xA0", 2) == 0) {
            c = ' ';
            text += 1;
        }
        plain[length++] = c;
    }
    plain[length] = '\0';
    return !*text && parse_plain(plain, value);
}

bool be_csv_is_header(const be_csv *csv)
{
    double value;
    for (size_t i = 0; i < csv->width; i++)
        if (parse_number(csv, be_csv_field(csv, i), &value))
            return false;
    return true;
}

bool be_csv_number(be_csv *csv, size_t column, double *value, be_error *error)
{
    const char *text = be_csv_field(csv, column);
    if (!*text)
        return be_csv_fail_at(
            csv, column,
            column < csv->width ? "the cell is empty" : "the row ends before this column", error);
    if (!parse_number(csv, text, value))
        return be_csv_refuse(csv, column, "is not a number", error);
    // In a file with both marks, one of them probably groups thousands.
    const char *mark = strpbrk(text, ".,");
    if (mark && csv->decimal_mark && *mark != csv->decimal_mark)
        return be_csv_refuse(csv, column,
                             *mark == ',' ? "has a comma, but earlier numbers have a decimal point"
                                          : "has a point, but earlier numbers have a decimal comma",
                             error);
    if (mark)
        csv->decimal_mark = *mark;
    return true;
}
