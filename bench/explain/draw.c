// Which addresses one warp touches, in text.
#include "bench/explain/explain.h"

#include "bench/print/print.h"
#include "src/support/text.h"

enum { CELL_BYTES = 4, SECTORS_IN_A_LINE = 8 };

static bool is_active(const be_request *request, int lane)
{
    return (request->lanes >> lane & 1) != 0;
}

// The lane that asks for any of these bytes; or a dot for none, and a star for several.
static char mark(const be_request *request, uint64_t first, uint64_t bytes)
{
    char found = '.';
    for (int lane = 0; lane < BE_WARP; lane++)
        if (is_active(request, lane) && request->address[lane] < first + bytes &&
            first < request->address[lane] + request->width)
            found = found == '.' ? "0123456789abcdefghijklmnopqrstuv"[lane] : '*';
    return found;
}

// The first unit, from unit `from` on, that holds a byte of the request. UINT64_MAX if none does.
static uint64_t next_unit(const be_request *request, uint64_t bytes, uint64_t from)
{
    uint64_t next = UINT64_MAX;
    for (int lane = 0; lane < BE_WARP; lane++) {
        uint64_t first = request->address[lane] / bytes;
        uint64_t last = (request->address[lane] + request->width - 1) / bytes;
        first = first > from ? first : from;
        if (is_active(request, lane) && first <= last && first < next)
            next = first;
    }
    return next;
}

static void draw_sectors(FILE *out, const be_request *request)
{
    uint64_t sector = next_unit(request, BE_SECTOR_BYTES, 0);
    for (int drawn = 0; sector != UINT64_MAX; drawn++) {
        fputs(drawn % SECTORS_IN_A_LINE ? "[" : drawn ? "\n    [" : "    [", out);
        for (int at = 0; at < BE_SECTOR_BYTES; at += CELL_BYTES)
            fputc(mark(request, sector * BE_SECTOR_BYTES + at, CELL_BYTES), out);
        uint64_t next = next_unit(request, BE_SECTOR_BYTES, sector + 1);
        fputs(next == sector + 1 || next == UINT64_MAX ? "]" : "]~", out);
        sector = next;
    }
    fputc('\n', out);
}

static void draw_banks(FILE *out, const be_request *request)
{
    int words[BE_BANKS] = {0};
    for (uint64_t word = next_unit(request, BE_BANK_BYTES, 0); word != UINT64_MAX;
         word = next_unit(request, BE_BANK_BYTES, word + 1))
        words[word % BE_BANKS]++;
    fputs("   ", out);
    for (int bank = 0; bank < BE_BANKS; bank++)
        if (words[bank])
            fprintf(out, " %d", words[bank]);
        else
            fputs(" .", out);
    fputc('\n', out);
}

static const be_request *request_of(const be_counted *stage, bool is_shared)
{
    const be_request *request = is_shared ? &stage->counts.typical_shared : &stage->counts.typical;
    return stage->row.outcome == BE_MEASURED && request->weight ? request : NULL;
}

static bool same_pattern(const be_request *a, const be_request *b)
{
    if (!a || !b || a->lanes != b->lanes || a->width != b->width || a->cost != b->cost)
        return false;
    int first = __builtin_ctz(a->lanes);
    for (int lane = first; lane < BE_WARP; lane++)
        if (is_active(a, lane) &&
            a->address[lane] - a->address[first] != b->address[lane] - b->address[first])
            return false;
    return true;
}

// The bytes from each thread's address to the next's, or 0 if they vary.
static uint64_t even_gap(const be_request *request)
{
    uint64_t gap = request->address[1] - request->address[0];
    for (int lane = 1; lane < BE_WARP; lane++)
        if (!is_active(request, lane) || request->address[lane] < request->address[lane - 1] ||
            request->address[lane] - request->address[lane - 1] != gap)
            return 0;
    return is_active(request, 0) ? gap : 0;
}

static void describe(be_text *text, const be_request *request, bool is_shared)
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

// Draws stage `index`'s request, unless an earlier stage has the same.
static void draw_pattern(FILE *out, const be_counted_case *counted, size_t index, bool is_shared)
{
    const be_request *request = request_of(&counted->stages[index], is_shared);
    for (size_t i = 0; i < index; i++)
        if (same_pattern(request, request_of(&counted->stages[i], is_shared)))
            return;
    be_text caption = {0};
    for (size_t i = index; i < counted->count; i++)
        if (same_pattern(request, request_of(&counted->stages[i], is_shared)))
            be_text_print(&caption, "%s%s", i > index ? ", " : "", counted->stages[i].label.text);
    describe(&caption, request, is_shared);
    if (!caption.failed)
        be_print_wrapped(out, "  ", "%s", caption.data);
    be_text_free(&caption);
    (is_shared ? draw_banks : draw_sectors)(out, request);
}

static bool was_drawn(const be_counted_case *cases, size_t count, const be_request *request,
                      bool is_shared)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < cases[i].count; k++)
            if (same_pattern(request, request_of(&cases[i].stages[k], is_shared)))
                return true;
    return false;
}

static void draw_memory(FILE *out, const be_counted_case *cases, size_t index, bool is_shared,
                        const char *heading)
{
    const be_counted_case *counted = &cases[index];
    bool is_new = false;
    for (size_t i = 0; i < counted->count; i++) {
        const be_request *request = request_of(&counted->stages[i], is_shared);
        is_new |= request && !was_drawn(cases, index, request, is_shared);
    }
    if (!is_new)
        return;
    fputs(heading, out);
    for (size_t i = 0; i < counted->count; i++)
        if (request_of(&counted->stages[i], is_shared))
            draw_pattern(out, counted, i, is_shared);
}

void be_draw_requests(FILE *out, const be_counted_case *cases, size_t index)
{
    draw_memory(out, cases, index, false, "\nOne warp's typical request to global memory\n");
    draw_memory(out, cases, index, true,
                "\nOne warp's typical request to shared memory: the words asked of each of the 32 "
                "banks.\nA bank serves one word in a pass; \"bank ways\" is the passes over the "
                "least possible.\n");
}
