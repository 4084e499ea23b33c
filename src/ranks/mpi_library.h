// What breakeven-mpi.so offers. Only that library is compiled against an MPI, so that no program
// needs one to start. A failure inside MPI ends the whole job, which is MPI's default.
#ifndef SRC_RANKS_MPI_LIBRARY_H
#define SRC_RANKS_MPI_LIBRARY_H

#include "src/ranks/ranks.h"

#define BE_MPI_LIBRARY "breakeven-mpi.so"
#define BE_MPI_TABLE "be_mpi_table"

// MPI counts in ints, so its callers cut up whatever is larger.
typedef struct {
    bool (*is_launcher_foreign)(void); // where that shows before MPI starts
    void (*join)(be_ranks *world);
    void (*leave)(void);
    // The group is filled in only on its members.
    void (*split)(const be_ranks *all, bool is_member, be_ranks *group);
    void (*free_group)(be_ranks *group);

    void (*barrier)(const be_ranks *ranks);
    void (*sleeping_barrier)(const be_ranks *ranks);
    void (*largest)(const be_ranks *ranks, double *values, int count);
    void (*broadcast)(const be_ranks *ranks, int from, void *bytes, int size);
    // Rank r has filled the bytes from starts[r] to starts[r] + sizes[r].
    void (*exchange)(const be_ranks *ranks, void *bytes, const int *starts, const int *sizes);
    void (*send)(const be_ranks *ranks, int to, const void *bytes, int size);
    void (*receive)(const be_ranks *ranks, int from, void *bytes, int size);

    void (*set_counter)(const be_ranks *ranks, size_t value);
    size_t (*take_number)(const be_ranks *ranks);
    void (*make_progress)(const be_ranks *ranks);
} be_mpi;

#endif
