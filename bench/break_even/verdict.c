// The answers to the break-even questions, in plain sentences.
#include "bench/break_even/contest.h"
#include "src/device/device.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double worth_porting = 10;

typedef struct {
    be_text text;
    const be_profile *card;
    double share;
    bool has_device;
    size_t subject_count;
    be_error *error;
} teller;

// Both sides at the largest size that has both.
typedef struct {
    bool known, single; // single: it is the only size
    size_t size;
    double host, device;
    const char *host_stage;
} standing;

// Adds to the current line. A name from a file cannot start another, or drive the terminal.
BE_PRINTF(2) static void say(teller *out, const char *format, ...)
{
    char words[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    for (char *next = words; *next; next++)
        if ((unsigned char)*next < ' ' || *next == 127)
            *next = ' ';
    be_text_print(&out->text, "%s", words);
}

static void end_line(teller *out)
{
    be_text_add(&out->text, "\n", 1);
}

static be_shown show_size(double size)
{
    return be_show_count((size_t)size);
}

// Three digits are more than any estimate here deserves.
static be_shown show_estimate(double size)
{
    double unit = pow(10, fmax(floor(log10(size)) - 2, 0));
    return show_size(round(size / unit) * unit);
}

static void keep_failure(teller *out, const be_error *why)
{
    if (why->status == BE_FAILED)
        be_set_error(out->error, BE_FAILED, "%s", why->message);
}

static standing stand(teller *out, const be_subject *subject, be_question question, be_error *why)
{
    be_contest contest;
    standing last = {.known = be_make_contest(subject, question, &contest, why)};
    if (last.known) {
        size_t at = contest.count - 1;
        last.single = contest.count == 1;
        last.size = (size_t)contest.sizes[at];
        last.host = contest.host.best[at].median;
        last.host_stage = contest.host.best[at].row->stage;
        last.device = contest.device.best[at].median;
    }
    be_contest_free(&contest);
    keep_failure(out, why);
    return last;
}

// "it wins from n = 41,000 (95% interval 38,200 to 44,100)". Without `who`, it starts at "from".
static void say_answer(teller *out, const be_crossover *found, const char *who)
{
    bool has_window = !isnan(found->window_low);
    if (found->verdict == BE_UNCLEAR) {
        say(out, "%stoo close to call", who ? "it is " : "");
    } else if (found->verdict == BE_FROM) {
        if (who)
            say(out, "%s wins ", who);
        say(out, "from n = %s (95%% interval %s to %s)", show_estimate(found->size).text,
            show_estimate(found->low).text, show_estimate(found->high).text);
    } else {
        const char *when = found->verdict == BE_ALWAYS ? "always" : "never";
        if (who)
            say(out, "%s %s wins", who, when);
        else
            say(out, "%s", when);
        say(out, "%s", has_window ? " for good" : "");
    }
    if (has_window && found->window_low < found->window_high)
        say(out, ", though it wins in an earlier window, n = %s to %s",
            show_size(found->window_low).text, show_size(found->window_high).text);
    else if (has_window)
        say(out, ", though it wins in an earlier window, at n = %s",
            show_size(found->window_low).text);
}

// One point: the question with the data resident, and then with copies.
static void say_both(teller *out, const be_subject *subject, be_question question, const char *lead)
{
    be_crossover found;
    be_error why = {0};
    if (be_find_crossover(subject, question, &found, &why)) {
        say(out, "- %s ", lead);
        say_answer(out, &found, "it");
        question.with_copies = true;
        if (be_find_crossover(subject, question, &found, &why)) {
            say(out, "; with copies, ");
            say_answer(out, &found, NULL);
        }
        say(out, ".");
        end_line(out);
    }
    keep_failure(out, &why);
}

static void say_scenario(teller *out, const be_subject *subject, be_question question,
                         standing resident)
{
    be_crossover found;
    be_error why = {0};
    say(out, question.with_copies ? "- With a round trip each call" : "- With the data resident");
    if (!be_find_crossover(subject, question, &found, &why)) {
        say(out, " there is no answer: %s", why.message);
    } else {
        say(out, ", ");
        say_answer(out, &found, "the device");
        if (found.largest < (double)resident.size)
            say(out, ", as far as n = %s, where the round trips end",
                show_size(found.largest).text);
    }
    say(out, ".");
    end_line(out);
    keep_failure(out, &why);
}

static void say_speed(teller *out, double speedup)
{
    say(out, "%s %s", be_show_ratio(fmax(speedup, 1 / speedup)).text,
        speedup >= 1 ? "faster" : "slower");
}

static void say_standing(teller *out, standing resident, standing copied, bool is_bound)
{
    say(out, "- At n = %s %s ", be_show_count(resident.size).text,
        is_bound ? "the bound is" : "the device is");
    say_speed(out, resident.host / resident.device);
    say(out, " than the best CPU stage (%s)", resident.host_stage);
    if (copied.known) {
        say(out, "; with copies");
        if (copied.size != resident.size)
            say(out, " at n = %s", be_show_count(copied.size).text);
        say(out, ", ");
        say_speed(out, copied.host / copied.device);
    }
    say(out, ".");
    end_line(out);
}

// k calls and one set of copies beat the CPU when k (host - resident) > round trip - resident.
static void say_repayment(teller *out, standing resident, standing copied, bool is_bound)
{
    if (!copied.known || copied.size != resident.size)
        return;
    double saved = resident.host - resident.device;
    double calls = floor(fmax(copied.device - resident.device, 0) / saved) + 1;
    if (saved <= 0 || calls > 1e15)
        say(out, "- There, no number of calls on resident data repays a round trip.");
    else
        say(out, "- There, %s%s %s one round trip.", is_bound ? "at best " : "",
            show_size(calls).text,
            calls > 1 ? "calls on resident data repay" : "call on resident data repays");
    end_line(out);
}

static double whole_gain(double share, standing part)
{
    return 1 / (1 - share + share * part.device / part.host);
}

static void say_share(teller *out, standing resident, standing copied, bool is_bound)
{
    if (!(out->share > 0))
        return;
    say(out, "- As %s%% of a program, at n = %s, it makes the whole %s",
        be_show_exact(round(out->share * 1e6) / 1e4).text, be_show_count(resident.size).text,
        is_bound ? "at best " : "");
    say_speed(out, whole_gain(out->share, resident));
    if (copied.known && copied.size == resident.size) {
        say(out, "; with copies, ");
        say_speed(out, whole_gain(out->share, copied));
    }
    say(out, ".");
    if (out->share < 1)
        say(out, " By Amdahl's law no device can pass %s.",
            be_show_ratio(1 / (1 - out->share)).text);
    end_line(out);
}

static void say_serial(teller *out, const be_subject *subject, be_question question, standing fair)
{
    be_error why = {0};
    question.against_serial = true;
    standing serial = stand(out, subject, question, &why);
    if (!serial.known)
        return;
    if (!fair.single) {
        const char *lead = question.card ? "Against the serial loop alone, which flatters, at best"
                                         : "Against the serial loop alone, which flatters,";
        say_both(out, subject, question, lead);
    } else if (serial.host > 1.05 * fair.host) {
        say(out, "- Against the serial loop alone, which flatters, %s ",
            question.card ? "the bound is" : "it is");
        say_speed(out, serial.host / serial.device);
        say(out, ".");
        end_line(out);
    }
}

static void say_heading(teller *out, const be_subject *subject, const be_profile *card)
{
    const be_row *row = &subject->results.rows[0];
    say(out, "Break-even of %s, %s%s%s", row->operation, be_type_name(row->dtype),
        subject->variant.text[0] ? ", " : "", subject->variant.text);
    if (card)
        say(out, ", by the bound for %s", card->name);
}

static void say_range(teller *out, const be_subject *subject, be_question question)
{
    be_contest contest;
    be_error why = {0};
    if (be_make_contest(subject, question, &contest, &why) && contest.count > 1)
        say(out, ", within n = %s to %s", show_size(contest.sizes[0]).text,
            show_size(contest.sizes[contest.count - 1]).text);
    be_contest_free(&contest);
    keep_failure(out, &why);
}

static void say_crossings(teller *out, const be_subject *subject, be_question question,
                          standing resident)
{
    if (question.card) {
        say_both(out, subject, question, "At best");
    } else {
        say_scenario(out, subject, question, resident);
        say_scenario(out, subject, (be_question){.with_copies = true}, resident);
    }
    question.margin = worth_porting;
    say_both(out, subject, question,
             question.card ? "By 10x, the usual bar for a port, at best"
                           : "By 10x, the usual bar for a port,");
}

static void tell(teller *out, const be_subject *subject, const be_profile *card)
{
    be_question question = {.card = card};
    be_error why = {0};
    standing resident = stand(out, subject, question, &why);
    say_heading(out, subject, card);
    say_range(out, subject, question);
    end_line(out);
    if (!resident.known) {
        say(out, "- %s: %s.", card ? "No bound can be given" : "There is no answer", why.message);
        end_line(out);
        return;
    }
    standing copied = stand(out, subject, (be_question){.with_copies = true, .card = card}, &why);
    if (!resident.single)
        say_crossings(out, subject, question, resident);
    say_standing(out, resident, copied, card != NULL);
    say_repayment(out, resident, copied, card != NULL);
    say_serial(out, subject, question, resident);
    say_share(out, resident, copied, card != NULL);
    if (resident.single) {
        bool is_scaling = be_most_ranks(&subject->results) > 0; // whose lab refuses --break-even
        say(out, "- One size gives no break-even point: %s sweeps for it.",
            is_scaling ? "--sweep LO:HI" : "--break-even");
        end_line(out);
    }
}

static bool tell_subject(const be_subject *subject, void *context)
{
    teller *out = context;
    out->subject_count++;
    if (out->has_device)
        tell(out, subject, NULL);
    if (out->card)
        tell(out, subject, out->card);
    return out->error->status == BE_OK;
}

static void say_opening(teller *out, const be_context *context)
{
    if (!context->device.present || !context->device.is_gpu) {
        say(out, "No GPU was measured");
        end_line(out);
        if (context->simulator.present)
            say(out, "- The device was simulated, so it has no times.");
        else
            say(out, context->device.present
                         ? "- The device is a CPU, so its times say nothing of a GPU."
                         : "- The run names no device.");
        say(out, out->card ? " The bound from --against stands in for one."
                           : " For a GPU's best case against this CPU, add --against t4, or "
                             "another card.");
        end_line(out);
    }
    say(out, "%s: %s", context->source[0] ? "Published figures" : "Machine",
        be_machine_label(context).text);
    end_line(out);
    if (context->source[0]) {
        say(out, "- Not measured by this program. Source: %s", context->source);
        end_line(out);
    }
    if (out->card) {
        say(out, "- The figures for %s are a bound, calculated and not measured. Source: %s",
            out->card->name, out->card->source);
        end_line(out);
    }
}

char *be_tell_verdicts(const be_results *results, const be_profile *card, double share,
                       be_error *error)
{
    be_error failure = {0};
    teller out = {.card = card, .share = share, .error = &failure};
    for (size_t i = 0; i < results->row_count; i++)
        out.has_device |= results->rows[i].on_device && results->rows[i].outcome == BE_MEASURED;
    say_opening(&out, &results->context);
    if (!be_visit_subjects(results, tell_subject, &out, &failure)) {
        be_text_free(&out.text);
        be_set_error(error, failure.status, "%s", failure.message);
        return NULL;
    }
    if (out.subject_count == 0 || !(out.has_device || card)) {
        say(&out, "- No %sstage was measured, so there is no break-even point.",
            out.subject_count ? "device " : "");
        if (share > 0 && share < 1)
            say(&out, " By Amdahl's law no device can make the whole program over %s faster.",
                be_show_ratio(1 / (1 - share)).text);
        end_line(&out);
    }
    return be_text_finish(&out.text, error);
}
