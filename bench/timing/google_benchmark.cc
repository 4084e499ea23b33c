#include "bench/timing/google_benchmark.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <exception>
#include <vector>

namespace
{

// Keeps the figures instead of printing them.
class reading_keeper : public benchmark::BenchmarkReporter
{
  public:
    bool ReportContext(const Context &) override
    {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        for (const Run &run : runs) {
            if (run.run_type != Run::RT_Iteration)
                continue;
            auto iterations = static_cast<double>(run.iterations);
            kept = {run.real_accumulated_time / iterations, run.cpu_accumulated_time / iterations};
        }
    }

    be_reading reading() const
    {
        return kept;
    }

  private:
    be_reading kept = {NAN, NAN};
};

} // namespace

be_reading be_time_calls(void (*call)(void *), void *context, size_t iterations)
{
    reading_keeper keeper;
    auto loop = [=](benchmark::State &state) {
        while (state.KeepRunning())
            call(context);
    };
    try {
        // The library owns what is registered, until it is cleared below.
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks)
        benchmark::RegisterBenchmark("breakeven", loop)
            ->Iterations(static_cast<benchmark::IterationCount>(iterations))
            ->Repetitions(1)
            ->UseRealTime()
            ->MeasureProcessCPUTime();
        benchmark::RunSpecifiedBenchmarks(&keeper, "^breakeven/");
    } catch (const std::exception &) {
        benchmark::ClearRegisteredBenchmarks();
        return {NAN, NAN};
    }
    benchmark::ClearRegisteredBenchmarks();
    return keeper.reading();
}
