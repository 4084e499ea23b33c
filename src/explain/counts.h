// What NVIDIA hardware would see of an exercise's kernel, counted under Oclgrind by the plug-in in
// tools/plugin. docs/method.md describes the model. To count a child process's kernels:
//
//     be_counter counter;
//     if (!be_find_counter(&counter, "/tmp/x/counts", &why))
//         ...                                   // skip, and show why.message
//     const char *argv[] = {counter.oclgrind, "--data-races", program, NULL}; // any options
//     const char *environment[] = {counter.settings[0], counter.settings[1], NULL};
//     ...                                       // be_run_process()
//     be_read_counts("/tmp/x/counts", NULL, &counts, &error);
//
// Each launch is added to the file as it ends, so remove the file to start again from zero.
#ifndef SRC_EXPLAIN_COUNTS_H
#define SRC_EXPLAIN_COUNTS_H

#include "src/explain/record.h"
#include "src/support/file.h"

typedef struct {
    char oclgrind[BE_MAX_PATH];         // the program to run the child under
    char settings[2][BE_MAX_PATH + 32]; // "NAME=value", both for the child's environment
} be_counter;

// The plug-in is $BREAKEVEN_PLUGIN, or else lies beside the running program or in its lib folder.
// When it or Oclgrind is missing, `why` is BE_UNSUPPORTED and gives the command to install them.
bool be_find_counter(be_counter *counter, const char *counts_path, be_error *why);

// Adds up the launches of one kernel, or of all when `kernel` is NULL. With no file, nothing was
// launched, and every count is 0. A launch that ran too long to be counted is an error.
bool be_read_counts(const char *path, const char *kernel, be_counts *counts, be_error *error);

// These are NaN when there is nothing to divide by.
double be_sectors_per_request(const be_counts *counts); // 4 for neighbouring floats, 32 at worst
double be_sector_excess(const be_counts *counts);       // sectors over the least: 1 is perfect
double be_conflict_ways(const be_counts *counts);       // passes over the least: 1 is no conflict
double be_idle_share(const be_counts *counts);          // of all lanes in all steps: 0 to 31/32

#endif
