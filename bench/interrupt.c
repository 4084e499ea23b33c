#include "bench/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

// Tools such as timeout signal a process and then its group, which is one request, not two.
enum { ECHO_MILLISECONDS = 100 };

static struct sigaction earlier, earlier_for_pipes;
static atomic_llong first_at; // in milliseconds, or 0. Any thread may get the signal.

static void note_interrupt(int number)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long at = 1 + now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    long long first = 0;
    if (!atomic_compare_exchange_strong(&first_at, &first, at) && at - first > ECHO_MILLISECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void be_catch_interrupt(void)
{
    first_at = 0;
    struct sigaction ours = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigemptyset(&ours.sa_mask);
    sigaction(SIGINT, NULL, &earlier);
    if (earlier.sa_handler != SIG_IGN)
        sigaction(SIGINT, &ours, NULL);
}

bool be_was_interrupted(void)
{
    return first_at != 0;
}

void be_release_interrupt(void)
{
    sigaction(SIGINT, &earlier, NULL);
    first_at = 0;
}

// Unlike SIG_IGN, a handler is not passed on to the programs that we start.
static void carry_on(int number)
{
    (void)number;
}

void be_survive_closed_pipes(void)
{
    struct sigaction ours = {.sa_handler = carry_on, .sa_flags = SA_RESTART};
    sigemptyset(&ours.sa_mask);
    sigaction(SIGPIPE, &ours, &earlier_for_pipes);
}

void be_release_closed_pipes(void)
{
    sigaction(SIGPIPE, &earlier_for_pipes, NULL);
}
