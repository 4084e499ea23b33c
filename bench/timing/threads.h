// Whether the process's threads have had the cores that they wanted. Only Linux tells.
#ifndef BENCH_TIMING_THREADS_H
#define BENCH_TIMING_THREADS_H

// Where the work is done, which decides whose waiting holds it up.
typedef enum { BE_ON_HOST, BE_ON_CPU_DEVICE, BE_ON_GPU } be_venue;

typedef struct be_watch be_watch;

// Watches the threads that exist now. The functions below take NULL, and then see nothing.
be_watch *be_watch_threads(be_venue venue);
void be_end_watch(be_watch *watch); // and undoes be_spread_threads()

// Seconds that a thread has waited for a core since the last call, for the one that has waited
// most.
typedef struct {
    double in_all, each_time;
} be_waits;

be_waits be_time_lost(be_watch *watch);
// Gives each thread that has been at work a core of its own. The next call moves the one that waits
// most off its core, to share another's. Later calls do both again, in another order.
void be_spread_threads(be_watch *watch);

// Returns once the process's other threads have gone to sleep, or after a third of a second.
void be_wait_for_quiet(void);

#endif
