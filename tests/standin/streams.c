// Streams that put their work off for as long as they may, events, and the simulated clock.
#include "tests/standin/standin.h"

#include <stdlib.h>

// One recording of an event. A wait keeps the one that it saw, even if the event is recorded again.
typedef struct {
    CUstream stream;
    bool reached;
    double seconds;
    int users;
} moment;

typedef struct step {
    work job;
    moment *marks, *awaits;
    double queued_at;
    struct step *next;
} step;

struct CUstream_st {
    object base;
    step *first, *last;
    double clock;
};

struct CUevent_st {
    object base;
    bool keeps_time;
    moment *latest;
};

static double host_clock; // advances only while the host waits

static double later(double a, double b)
{
    return a > b ? a : b;
}

static void let_go(moment *held)
{
    if (held && --held->users == 0)
        free(held);
}

static void append(const char *function, CUstream stream, step next)
{
    standin_check(function, STREAM, stream);
    step *added = standin_allocate(sizeof *added);
    *added = next;
    added->queued_at = host_clock;
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
}

void standin_queue(const char *function, CUstream stream, work job)
{
    append(function, stream, (step){.job = job});
}

static void reach(const moment *goal);

static void run_step(CUstream stream)
{
    step *now = stream->first;
    REQUIRE(now, "a stream waits for itself");
    stream->first = now->next;
    stream->clock = later(stream->clock, now->queued_at);
    if (now->awaits) {
        reach(now->awaits);
        stream->clock = later(stream->clock, now->awaits->seconds);
        let_go(now->awaits);
    } else if (now->marks) {
        now->marks->reached = true;
        now->marks->seconds = stream->clock;
        let_go(now->marks);
    } else if (standin_status() == CUDA_SUCCESS) {
        stream->clock += SECONDS_PER_OPERATION + SECONDS_PER_BYTE * (double)now->job.run(&now->job);
    }
    free(now->job.launch);
    free(now);
}

static void reach(const moment *goal)
{
    while (!goal->reached)
        run_step(goal->stream);
}

static void drain(CUstream stream)
{
    while (stream->first)
        run_step(stream);
    host_clock = later(host_clock, stream->clock);
}

// A fault cancels all that is queued.
bool standin_is_idle(void)
{
    for (CUstream s = standin_next(STREAM, NULL); s; s = standin_next(STREAM, s))
        if (s->first && standin_status() == CUDA_SUCCESS)
            return false;
    return true;
}

CUresult cuCtxSynchronize(void)
{
    CUresult result = standin_enter(__func__);
    for (CUstream s = standin_next(STREAM, NULL); s; s = standin_next(STREAM, s))
        drain(s);
    return result ? result : standin_status();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
    TRY(standin_enter(__func__));
    REQUIRE(Flags == CU_STREAM_NON_BLOCKING, "the stand-in has only non-blocking streams");
    *phStream = standin_create(STREAM, sizeof **phStream);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    CUresult result = standin_enter(__func__);
    standin_check(__func__, STREAM, hStream);
    REQUIRE(!hStream->first, "nothing has waited for the stream's work");
    standin_destroy(hStream);
    return result;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, EVENT, hEvent);
    REQUIRE(hEvent->latest && Flags == 0, "the event was never recorded, or the flags are not 0");
    hEvent->latest->users++;
    append(__func__, hStream, (step){.awaits = hEvent->latest});
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
    TRY(standin_enter(__func__));
    *phEvent = standin_create(EVENT, sizeof **phEvent);
    (*phEvent)->keeps_time = !(Flags & CU_EVENT_DISABLE_TIMING);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    CUresult result = standin_enter(__func__);
    standin_check(__func__, EVENT, hEvent);
    let_go(hEvent->latest);
    standin_destroy(hEvent);
    return result;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, EVENT, hEvent);
    let_go(hEvent->latest);
    hEvent->latest = standin_allocate(sizeof *hEvent->latest);
    *hEvent->latest = (moment){.stream = hStream, .users = 2};
    append(__func__, hStream, (step){.marks = hEvent->latest});
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    TRY(standin_enter(__func__));
    standin_check(__func__, EVENT, hEvent);
    REQUIRE(hEvent->latest, "the event was never recorded");
    reach(hEvent->latest);
    host_clock = later(host_clock, hEvent->latest->seconds);
    return standin_status();
}

// Only the plain name, as in drivers before 12.8, so that a caller has to fall back to it.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    TRY(standin_enter(__func__));
    CUevent events[] = {hStart, hEnd};
    for (int i = 0; i < 2; i++) {
        standin_check(__func__, EVENT, events[i]);
        REQUIRE(events[i]->keeps_time, "the event keeps no time");
        REQUIRE(events[i]->latest && events[i]->latest->reached,
                "nothing has waited for the event");
    }
    *pMilliseconds = (float)(1e3 * (hEnd->latest->seconds - hStart->latest->seconds));
    return CUDA_SUCCESS;
}
