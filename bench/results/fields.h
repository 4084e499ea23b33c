// The plain fields of the results file. The writer and the reader both walk these tables, so
// they cannot disagree about a key, a type or a unit.
#ifndef BENCH_RESULTS_FIELDS_H
#define BENCH_RESULTS_FIELDS_H

#include "bench/results/results.h"

#include <cjson/cJSON.h>

typedef enum {
    BE_FIELD_TEXT,   // char[]; cut if it is too long
    BE_FIELD_NAME,   // char[]; never empty or cut, since it tells rows apart
    BE_FIELD_FLAG,   // bool
    BE_FIELD_CHOICE, // bool, written as one of two words
    BE_FIELD_INT,    // int, from 0
    BE_FIELD_COUNT,  // size_t, from 0
    BE_FIELD_SIZE,   // size_t, from 1
    BE_FIELD_REAL,   // double; null when unknown
    BE_FIELD_TIME,   // double, in seconds; absent when unknown
    BE_FIELD_SEED,   // uint64_t, as a string, because a JSON number keeps only 53 bits
    BE_FIELD_DTYPE,  // be_type
} be_field_kind;

// A table of these ends with a NULL key.
typedef struct {
    const char *key;
    be_field_kind kind;
    size_t offset, size;
    bool required;
    const char *words[2]; // of a choice: for false, then for true
} be_field;

// These three are of a be_context.
extern const be_field be_context_fields[], be_device_fields[], be_simulator_fields[];
extern const be_field be_ceilings_fields[], be_limits_fields[];
extern const be_field be_row_fields[], be_sample_fields[];

// Reading one object of a file. Errors begin with the path and the place.
typedef struct {
    const char *path;
    char place[64];    // "benchmarks[3]"
    double per_second; // how many of the object's time unit make a second
    bool all_optional; // even the fields marked as required
    be_error *error;
} be_field_reader;

// NULL if the member is absent or null.
const cJSON *be_json_member(const cJSON *object, const char *key);
// Records "PATH: PLACE.KEY must be EXPECTED", and is false.
bool be_reject_field(const be_field_reader *reader, const char *key, const char *expected);
// An absent real or time becomes NaN. Any other absent field is left as it is.
bool be_read_fields(const be_field_reader *reader, const cJSON *object, const be_field *fields,
                    void *record);
bool be_parse_dtype(const char *text, be_type *type);
// Leaves out the samples and the outcome. With `all_optional`, the name alone is enough.
bool be_read_row(const be_field_reader *reader, const cJSON *entry, be_row *row);

#endif
