// Which addresses one warp touches, in text.
#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "src/support/sizes.h"
#include "src/support/text.h"

#include <string.h>

enum { CELL_BYTES = 4, SECTORS_IN_A_LINE = 8, MOST_PASSES_DRAWN = 8 };

static bool is_active(const be_sim_request *request, int lane)
{
    return (request->lanes >> lane & 1) != 0;
}

// The lane that asks for any of these bytes; or a dot for none, and a star for several.
static char mark(const be_sim_request *request, uint64_t first, uint64_t bytes)
{
    char found = '.';
    for (int lane = 0; lane < BE_SIM_WARP; lane++)
        if (is_active(request, lane) && request->address[lane] < first + bytes &&
            first < request->address[lane] + request->width)
            found = found == '.' ? "0123456789abcdefghijklmnopqrstuv"[lane] : '*';
    return found;
}

// The first unit, from unit `from` on, that holds a byte of the request. UINT64_MAX if none does.
static uint64_t next_unit(const be_sim_request *request, uint64_t bytes, uint64_t from)
{
    uint64_t next = UINT64_MAX;
    for (int lane = 0; lane < BE_SIM_WARP; lane++) {
        uint64_t first = request->address[lane] / bytes;
        uint64_t last = (request->address[lane] + request->width - 1) / bytes;
        first = first > from ? first : from;
        if (is_active(request, lane) && first <= last && first < next)
            next = first;
    }
    return next;
}

static void draw_sectors(FILE *out, const be_sim_request *request)
{
    uint64_t sector = next_unit(request, BE_SIM_SECTOR_BYTES, 0);
    for (int drawn = 0; sector != UINT64_MAX; drawn++) {
        fputs(drawn % SECTORS_IN_A_LINE ? "[" : drawn ? "\n    [" : "    [", out);
        for (int at = 0; at < BE_SIM_SECTOR_BYTES; at += CELL_BYTES)
            fputc(mark(request, sector * BE_SIM_SECTOR_BYTES + at, CELL_BYTES), out);
        uint64_t next = next_unit(request, BE_SIM_SECTOR_BYTES, sector + 1);
        fputs(next == sector + 1 || next == UINT64_MAX ? "]" : "]~", out);
        sector = next;
    }
    fputc('\n', out);
}

static void draw_banks(FILE *out, const be_sim_request *request)
{
    int words[BE_SIM_BANKS] = {0};
    for (uint64_t word = next_unit(request, BE_SIM_BANK_BYTES, 0); word != UINT64_MAX;
         word = next_unit(request, BE_SIM_BANK_BYTES, word + 1))
        words[word % BE_SIM_BANKS]++;
    fputs("   ", out);
    for (int bank = 0; bank < BE_SIM_BANKS; bank++)
        if (words[bank])
            fprintf(out, " %d", words[bank]);
        else
            fputs(" .", out);
    fputc('\n', out);
}

// Those of `lanes` that the banks serve in one pass: the first to ask of each bank, and any others
// that want the same word.
static uint32_t next_pass(const be_sim_request *request, uint32_t lanes)
{
    uint64_t served[BE_SIM_BANKS] = {0}; // each bank's word, plus 1
    uint32_t pass = 0;
    for (int lane = 0; lane < BE_SIM_WARP; lane++) {
        uint64_t word = request->address[lane] / BE_SIM_BANK_BYTES;
        uint64_t *bank = &served[word % BE_SIM_BANKS];
        if ((lanes >> lane & 1) && (*bank == 0 || *bank == word + 1)) {
            *bank = word + 1;
            pass |= 1U << lane;
        }
    }
    return pass;
}

static void draw_pass(FILE *out, be_sim_request request, uint32_t lanes, uint32_t number)
{
    request.lanes = lanes;
    char marks[BE_SIM_BANKS];
    memset(marks, '.', sizeof marks);
    for (uint64_t word = next_unit(&request, BE_SIM_BANK_BYTES, 0); word != UINT64_MAX;
         word = next_unit(&request, BE_SIM_BANK_BYTES, word + 1))
        marks[word % BE_SIM_BANKS] = mark(&request, word * BE_SIM_BANK_BYTES, BE_SIM_BANK_BYTES);
    fprintf(out, "    pass %u ", number);
    for (int bank = 0; bank < BE_SIM_BANKS; bank++)
        fprintf(out, " %c", marks[bank]);
    fputc('\n', out);
}

// The banks deliver 128 bytes in a pass, so wide accesses go a part of the warp at a time.
static void draw_passes(FILE *out, const be_sim_request *request)
{
    fprintf(out, "    bank    %-16d%-16d%-16d%-14d%d\n", 0, 8, 16, 24, BE_SIM_BANKS - 1);
    size_t part = be_smaller(BE_SIM_WARP, BE_SIM_BANKS * BE_SIM_BANK_BYTES / request->width);
    uint32_t drawn = 0;
    for (size_t first = 0; first < BE_SIM_WARP; first += part) {
        uint32_t left = request->lanes & (UINT32_MAX >> (BE_SIM_WARP - part) << first);
        while (left && drawn < MOST_PASSES_DRAWN) {
            uint32_t pass = next_pass(request, left);
            draw_pass(out, *request, pass, ++drawn);
            left &= ~pass;
        }
    }
    if (request->cost > drawn)
        fprintf(out, "    and %u more\n", request->cost - drawn);
}

static const be_sim_request *request_of(const be_row *row, bool is_shared)
{
    if (!be_has_counts(row))
        return NULL;
    const be_sim_counts *counts = &row->counted->counts;
    const be_sim_request *request = is_shared ? &counts->typical_shared : &counts->typical;
    return request->weight ? request : NULL;
}

static bool same_pattern(const be_sim_request *a, const be_sim_request *b)
{
    if (!a || !b || a->lanes != b->lanes || a->width != b->width || a->cost != b->cost)
        return false;
    int first = __builtin_ctz(a->lanes);
    for (int lane = first; lane < BE_SIM_WARP; lane++)
        if (is_active(a, lane) &&
            a->address[lane] - a->address[first] != b->address[lane] - b->address[first])
            return false;
    return true;
}

// The bytes from each thread's address to the next's, or 0 if they vary.
static uint64_t even_gap(const be_sim_request *request)
{
    uint64_t gap = request->address[1] - request->address[0];
    for (int lane = 1; lane < BE_SIM_WARP; lane++)
        if (!is_active(request, lane) || request->address[lane] < request->address[lane - 1] ||
            request->address[lane] - request->address[lane - 1] != gap)
            return 0;
    return is_active(request, 0) ? gap : 0;
}

static void describe(be_text *text, const be_sim_request *request, bool is_shared)
{
    int threads = __builtin_popcount(request->lanes);
    be_text_print(text, ": %d %s %u bytes%s", threads,
                  threads > 1 ? "threads ask for" : "thread asks for", request->width,
                  threads > 1 ? " each" : "");
    if (even_gap(request) > request->width)
        be_text_print(text, ", %s bytes apart", be_show_count(even_gap(request)).text);
    if (is_shared)
        be_text_print(text, ", in %u pass%s", request->cost, request->cost > 1 ? "es" : "");
    else
        be_text_print(text, ", in %u sector%s", request->cost, request->cost > 1 ? "s" : "");
}

static void print_caption(FILE *out, be_text *names, const be_sim_request *request, bool is_shared)
{
    describe(names, request, is_shared);
    if (!names->failed)
        be_print_wrapped(out, "  ", "%s", names->data);
    be_text_free(names);
}

// Whether one of the first `count` rows has this pattern.
static bool is_among(const be_row *rows, size_t count, const be_sim_request *request,
                     bool is_shared)
{
    for (size_t i = 0; i < count; i++)
        if (same_pattern(request, request_of(&rows[i], is_shared)))
            return true;
    return false;
}

// Draws row `index`'s request, unless an earlier row has the same.
static void draw_pattern(FILE *out, const be_results *group, size_t index, bool is_shared)
{
    const be_sim_request *request = request_of(&group->rows[index], is_shared);
    if (!request || is_among(group->rows, index, request, is_shared))
        return;
    be_text names = {0};
    for (size_t i = index; i < group->row_count; i++)
        if (same_pattern(request, request_of(&group->rows[i], is_shared)))
            be_text_print(&names, "%s%s", i > index ? ", " : "",
                          be_row_label(group, &group->rows[i]).text);
    print_caption(out, &names, request, is_shared);
    (is_shared ? draw_banks : draw_sectors)(out, request);
}

static void draw_memory(FILE *out, const be_results *group, const be_results *earlier,
                        bool is_shared, const char *heading)
{
    bool is_new = false;
    for (size_t i = 0; i < group->row_count; i++) {
        const be_sim_request *request = request_of(&group->rows[i], is_shared);
        is_new |= request && !is_among(earlier->rows, earlier->row_count, request, is_shared);
    }
    if (!is_new)
        return;
    fputs(heading, out);
    for (size_t i = 0; i < group->row_count; i++)
        draw_pattern(out, group, i, is_shared);
}

static void draw_conflict(FILE *out, const be_results *group)
{
    const be_row *worst = NULL;
    uint32_t most = 0;
    for (const be_row *row = group->rows; row < group->rows + group->row_count; row++) {
        const be_sim_request *request = row->counted ? &row->counted->counts.worst_shared : NULL;
        if (request && request->cost - request->least > most) {
            most = request->cost - request->least;
            worst = row;
        }
    }
    if (!worst)
        return;
    fputs("\nThe worst bank conflict: threads that want different words of one bank take turns\n",
          out);
    be_text name = {0};
    be_text_print(&name, "%s", be_row_label(group, worst).text);
    print_caption(out, &name, &worst->counted->counts.worst_shared, true);
    draw_passes(out, &worst->counted->counts.worst_shared);
}

void be_draw_requests(FILE *out, const be_results *group, const be_results *earlier)
{
    draw_memory(out, group, earlier, false, "\nOne warp's typical request to global memory\n");
    draw_memory(out, group, earlier, true,
                "\nOne warp's typical request to shared memory: the words asked of each of the 32 "
                "banks\n");
    draw_conflict(out, group);
}
