// The best that a GPU which is not here could do, calculated from its limits. It is a bound, never
// a measurement.
#ifndef BENCH_BREAK_EVEN_BOUND_H
#define BENCH_BREAK_EVEN_BOUND_H

#include "bench/results/results.h"
#include "src/device/profile.h"

// `name` is a card in profiles/, such as "t4", or the path of a profile or of a saved lab 0 run.
bool be_load_profile(const char *name, be_profile *profile, be_error *error);

// The rates that no program can pass: with tensor cores, at the highest clock.
be_limits be_utmost_limits(const be_profile *card);
// The card as an ordinary program uses it: a launch for each call, no tensor cores, and the figures
// as its profile gives them.
be_profile be_plain_card(const be_profile *card);

// The least time that one call of the case of `like` could take on the card. NaN, with the reason
// in `why` (which may be NULL), when the operation's cost is not known or it does not fit.
double be_bound_time(const be_profile *card, const be_row *like, bool with_copies, be_error *why);
// The least of those among the case's rows, whose stages may lay the data out in different ways.
double be_case_bound(const be_profile *card, const be_results *results, const be_row *like,
                     bool with_copies);

#endif
