// What a CSV reader holds, shared by the files that implement it.
#ifndef SRC_SUPPORT_CSV_STATE_H
#define SRC_SUPPORT_CSV_STATE_H

#include "src/support/csv.h"
#include "src/support/lines.h"

typedef struct {
    size_t start; // in be_csv.texts
    size_t line;
} be_csv_cell;

struct be_csv {
    be_lines lines;
    be_text row;     // as it stands in the file
    size_t row_line; // where it starts: quotes may hold line breaks
    bool row_is_comment;
    bool row_is_unread; // the search for the header stopped on it
    be_text texts;      // each field's text, and a NUL
    be_csv_cell *fields;
    size_t width, capacity;

    // Each is 0 until the file shows it.
    char declared_separator, separator, decimal_mark;
    size_t table_width;
};

// Gives false, and the error "FILE, line L, column C: <message>".
bool be_csv_fail_at(const be_csv *csv, size_t column, const char *message, be_error *error);

#endif
