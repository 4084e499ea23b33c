// printf in a kernel. The arguments lie in memory one after another, each aligned to its size, and
// the host's printf formats them one at a time.
#include "src/simulator/arithmetic/arithmetic.h"
#include "src/simulator/run/access.h"
#include "src/simulator/run/run.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WIDEST_FIELD = 4096 };

typedef struct {
    const sim_step *call;
    int lane;
    const char *rest;  // of the format
    uint64_t argument; // the address of the next
    uint64_t taken;
    bool has_failed;
    be_text output;
} printer;

static uint64_t take_argument(printer *job, uint32_t bytes)
{
    uint64_t address = (job->argument + bytes - 1) / bytes * bytes;
    uint64_t value = 0;
    job->has_failed = job->has_failed || !be_sim_peek(job->call, job->lane, address, bytes, &value);
    job->argument = address + bytes;
    job->taken++;
    return value;
}

// A width or a precision.
static int take_number(printer *job)
{
    long number = 0;
    if (*job->rest == '*') {
        job->rest++;
        number = (int32_t)take_argument(job, 4);
    }
    for (; be_is_digit(*job->rest); job->rest++)
        number = number > WIDEST_FIELD || number < 0 ? number : 10 * number + (*job->rest - '0');
    return number > WIDEST_FIELD    ? WIDEST_FIELD
           : number < -WIDEST_FIELD ? -WIDEST_FIELD
                                    : (int)number;
}

typedef struct {
    char flags[8];
    int width, precision;
    sim_type type; // of an integer, as unsigned
    char letter;
} conversion;

// After the %.
static conversion take_conversion(printer *job)
{
    conversion form = {.precision = -1, .type = U32};
    size_t flags = strspn(job->rest, "-+ #0");
    be_format(form.flags, sizeof form.flags, "%.*s", (int)flags, job->rest);
    job->rest += flags;
    form.width = take_number(job);
    if (*job->rest == '.') {
        job->rest++;
        form.precision = take_number(job);
    }
    for (; *job->rest && strchr("hlLzjt", *job->rest); job->rest++)
        form.type = *job->rest != 'h' ? U64 : form.type == U16 ? U8 : U16;
    form.letter = *job->rest;
    job->rest += form.letter != '\0';
    return form;
}

static void print_string(printer *job, conversion form)
{
    uint64_t address = take_argument(job, 8);
    be_text string = {0};
    if (address && !be_sim_peek_string(job->call, job->lane, address, &string))
        job->has_failed = true;
    else
        be_text_print(&job->output, strchr(form.flags, '-') ? "%-*.*s" : "%*.*s", form.width,
                      form.precision, address ? string.data : "(null)");
    be_text_free(&string);
}

static void print_conversion(printer *job)
{
    const char *start = job->rest++;
    conversion form = take_conversion(job);
    bool is_left = strchr(form.flags, '-');
    char format[24];
    if (form.letter && strchr("diouxX", form.letter)) {
        uint64_t value = take_argument(job, form.type == U64 ? 8 : 4);
        sim_type type = strchr("di", form.letter) ? form.type + (S8 - U8) : form.type;
        be_format(format, sizeof format, "%%%s*.*ll%c", form.flags, form.letter);
        be_text_print(&job->output, format, form.width, form.precision,
                      (unsigned long long)extend(type, value));
    } else if (form.letter && strchr("aAeEfFgG", form.letter)) {
        double value = be_sim_to_double(F64, take_argument(job, 8), 0);
        be_format(format, sizeof format, "%%%s*.*%c", form.flags, form.letter);
        be_text_print(&job->output, format, form.width, form.precision, value);
    } else if (form.letter == 'c') {
        be_text_print(&job->output, is_left ? "%-*c" : "%*c", form.width,
                      (int)(take_argument(job, 4) & 0xff));
    } else if (form.letter == 'p') {
        be_format(format, sizeof format, "0x%" PRIx64, take_argument(job, 8));
        be_text_print(&job->output, is_left ? "%-*s" : "%*s", form.width, format);
    } else if (form.letter == 's') {
        print_string(job, form);
    } else { // %%, or one that CUDA does not know, which is printed as it stands
        be_text_add(&job->output, start, form.letter == '%' ? 1 : (size_t)(job->rest - start));
    }
}

// As on a GPU, the result is the number of arguments, and not of characters.
uint64_t be_sim_printf(const sim_step *call, int lane, uint64_t format, uint64_t arguments)
{
    const be_sim_launch *launch = call->run->launch;
    be_text text = {0};
    printer job = {.call = call, .lane = lane, .argument = arguments};
    job.has_failed = !format || !be_sim_peek_string(call, lane, format, &text);
    for (job.rest = text.data; !job.has_failed && *job.rest;) {
        size_t plain = strcspn(job.rest, "%");
        be_text_add(&job.output, job.rest, plain);
        job.rest += plain;
        if (*job.rest)
            print_conversion(&job);
    }
    char *output = needed(call->run, be_text_finish(&job.output, NULL));
    if (output && !job.has_failed && launch->print && be_sim_take_turn(call->worker))
        launch->print(launch->listener, output);
    free(output);
    be_text_free(&text);
    return job.has_failed ? UINT64_MAX : job.taken;
}
