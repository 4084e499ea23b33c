// Signals that would otherwise lose a run.
#ifndef BENCH_INTERRUPT_H
#define BENCH_INTERRUPT_H

#include <stdbool.h>

// Makes Ctrl-C a request to stop. A second one ends the process at once.
// Does nothing if SIGINT is ignored, as it is for a script's background job.
void be_catch_interrupt(void);
bool be_was_interrupted(void);
// Gives SIGINT back to whatever had it.
void be_release_interrupt(void);

// Makes a pipe that its reader has closed an ordinary error of writing, so that the work is still
// finished and saved. The second call gives SIGPIPE back.
void be_survive_closed_pipes(void);
void be_release_closed_pipes(void);

#endif
