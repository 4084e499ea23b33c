#include "bench/print/print.h"

#include "src/support/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void be_set_style(FILE *out, be_style style)
{
    static const char *const codes[] = {
        [BE_PLAIN] = "0", [BE_BOLD] = "1", [BE_WARNING] = "33", [BE_ALARM] = "1;31"};
    const char *refusal = getenv("NO_COLOR");
    // Open MPI gives each rank a terminal, even when its own output goes to a file.
    if (!(refusal && *refusal) && !getenv("OMPI_COMM_WORLD_RANK") && isatty(fileno(out)))
        fprintf(out, "\033[%sm", codes[style]);
}

void be_print_wrapped(FILE *out, const char *lead, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    int indent = (int)strlen(lead);
    size_t room = indent < BE_COLUMNS - 20 ? (size_t)(BE_COLUMNS - indent) : 20;
    const char *line = text;
    do {
        size_t length = strcspn(line, "\n");
        if (length > room) {
            size_t space = room;
            while (space > 0 && line[space] != ' ')
                space--;
            length = space ? space : strcspn(line, " \n");
        }
        fprintf(out, "%-*s%.*s\n", indent, line == text ? lead : "", (int)length, line);
        line += length + (line[length] != '\0');
    } while (*line);
}

be_shown be_show_comparison(double speedup)
{
    if (isnan(speedup))
        return (be_shown){"not comparable with"};
    be_shown words = {"level with"};
    if (fabs(log(speedup)) > log(1.05))
        be_format(words.text, sizeof words.text, "%s %s than",
                  be_show_ratio(fmax(speedup, 1 / speedup)).text,
                  speedup > 1 ? "faster" : "slower");
    return words;
}

be_shown be_show_lie(double wrong_seconds, double right_seconds)
{
    be_shown words = {"about true"};
    double ratio = fmax(wrong_seconds / right_seconds, right_seconds / wrong_seconds);
    if (ratio > 1.05)
        be_format(words.text, sizeof words.text, "%s too %s", be_show_ratio(ratio).text,
                  wrong_seconds < right_seconds ? "fast" : "slow");
    return words;
}
