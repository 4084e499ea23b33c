// What mpirun, mpiexec or srun says about a process that it started. None of this needs MPI.
#ifndef SRC_RANKS_LAUNCHER_H
#define SRC_RANKS_LAUNCHER_H

#include <stdbool.h>

typedef struct {
    const char *variable; // which gave the rank; NULL without a launcher, or with BREAKEVEN_MPI=no
    int rank;
    int count; // 0 if the launcher does not say
} be_launcher;

be_launcher be_find_launcher(void);

// Whether the launcher started a script, which then started this process. A wrapper that was
// handed the arguments, such as `time`, is no script. Only Linux can tell; elsewhere it is false.
bool be_is_run_by_script(const be_launcher *launcher, int argc, char **argv);

#endif
