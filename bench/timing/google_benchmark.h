// The C face of Google Benchmark, which runs the timed loop and reads the clocks.
#ifndef BENCH_TIMING_GOOGLE_BENCHMARK_H
#define BENCH_TIMING_GOOGLE_BENCHMARK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Seconds for one call. The CPU time is that of every thread in the process.
typedef struct {
    double real, cpu;
} be_reading;

// Times `iterations` calls in a row, in the calling thread. NaN if the library fails.
be_reading be_time_calls(void (*call)(void *), void *context, size_t iterations);

#ifdef __cplusplus
}
#endif

#endif
