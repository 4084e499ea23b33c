#include "bench/print/print.h"

#include "bench/ceilings.h"
#include "src/device/device.h"
#include "src/support/text.h"
#include "src/support/units.h"

#include <math.h>
#include <string.h>

static void print_case_speedups(FILE *out, const be_results *results, const be_row *like,
                                const char *prefix)
{
    const be_row *serial = be_find_stage(results, like, "serial");
    const be_row *host = be_best_host(results, like);
    const be_row *device = be_best_device(results, like, BE_CALL);
    if (!host)
        return;
    if (serial && serial != host)
        be_print_note(out, "%sThe best CPU stage is %s, %s serial.", prefix,
                      be_name_best(results, host, BE_CALL).text,
                      be_compare_rows(host, BE_CALL, serial).text);
    if (!device)
        return;
    char flattery[96] = "";
    double over_serial = be_speedup(device, BE_CALL, serial);
    if (over_serial > 1.05 && be_speedup(host, BE_CALL, serial) > 1.5)
        be_format(flattery, sizeof flattery,
                  " Against serial alone it could claim %s, which flatters it.",
                  be_show_ratio(over_serial).text);
    be_print_note(
        out,
        "%sThe best device stage is %s. With its data resident it is %s %s, and with the copies "
        "%s %s.%s",
        prefix, be_name_best(results, device, BE_CALL).text,
        be_compare_rows(device, BE_CALL, host).text, be_row_label(results, host).text,
        be_compare_rows(device, BE_ROUND_TRIP, host).text, be_row_label(results, host).text,
        flattery);
}

void be_print_speedups(FILE *out, const be_results *results, const be_stage *const *stages)
{
    for (size_t i = 0; i < results->row_count; i++) {
        const be_row *row = &results->rows[i];
        if (!be_opens_case(results, i) || be_operation_of(row, stages)->is_aside)
            continue;
        char prefix[BE_NAME_SIZE + 16] = "";
        if (!be_same_case(results->rows, &results->rows[results->row_count - 1]))
            be_format(prefix, sizeof prefix, "%s, %s: ", row->operation, be_type_name(row->dtype));
        print_case_speedups(out, results, row, prefix);
    }
}

static void explain_flags(FILE *out, be_assessment any)
{
    if (any.in_cache)
        be_print_note(out, "cache: half or more of the arrays fit in the last-level cache, so the "
                           "memory's ceiling does not apply. A larger --size measures the memory.");
    if (any.impossible)
        be_print_note(out, "OVER: faster than this hardware can go. Suspect a missing wait, work "
                           "that was optimised away, or a wrong count of bytes or flops.");
}

void be_print_caveats(FILE *out, const be_results *results)
{
    be_assessment any = {0};
    bool device_stage = false;
    bool mistake = false, has_pointer = false, has_withheld = false;
    for (size_t i = 0; i < results->row_count; i++) {
        be_assessment one = be_assess(&results->context, &results->rows[i]);
        bool measured = results->rows[i].outcome == BE_MEASURED;
        any.in_cache |= measured && one.in_cache;
        any.impossible |= measured && one.impossible;
        mistake |= measured && results->rows[i].wrong_way;
        has_pointer |= be_stands_under_right_way(results, &results->rows[i]);
        has_withheld |= be_is_withheld(&results->rows[i]);
        device_stage |= results->rows[i].on_device;
    }
    if (results->simulated_count)
        be_print_note(out, "No GPU was measured. The kernels ran on the simulator, which checks "
                           "and counts them, but gives them no time and so no speedup.");
    else if (device_stage && !results->context.device.present)
        be_print_note(out, "No GPU was measured, and the kernels did not run: there is no device.");
    else if (device_stage && !results->context.device.is_gpu)
        be_print_note(out, "No GPU was measured. The kernels ran on the CPU through OpenCL, which "
                           "checks their answers, but ranks them differently from a GPU.");
    if (mistake)
        be_print_note(out,
                      "WRONG WAY: a mistake made on purpose%s. Its answer is checked, but its "
                      "time feeds no speedup.",
                      has_pointer ? "; ^ points up to its right way" : "");
    if (results->context.ceilings.raised)
        be_print_note(out, "A stage outran lab 0's probes, so its speed is this run's ceiling.");
    explain_flags(out, any);
    if (has_withheld)
        be_print_note(out,
                      "withheld: the machine was too busy to time that stage. It might have been "
                      "the best on its side, so nothing is set against that side's best.");
}
