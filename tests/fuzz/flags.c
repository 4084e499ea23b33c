// The input is a command line, with a tab between each pair of words.
#include "bench/options.h"
#include "labs/registry.h"
#include "src/support/text.h"
#include "tests/fuzz/fuzz.h"

static void parse_common_flags(int argc, char **argv)
{
    be_error error = {0};
    be_options options;
    const be_lab lab = {
        .name = "lab", .builds_on = all_labs[3]->builds_on, .stages = all_labs[3]->stages};
    bool parsed = be_parse_options(&lab, argc, argv, &options, &error);
    require_verdict(parsed, &error);
    if (!parsed)
        return;
    require(options.sizes[0] <= options.sizes[1]);
    require(options.threads >= 0 && options.budget >= 0);
    require(options.share >= 0 && options.share <= 1);
    require(options.stages[0]);
}

// Only as far as reading them: to check them, a lab may open the files that they name.
static void parse_own_flags(const be_lab *lab, int argc, char **argv)
{
    be_error error = {0};
    const be_flag *const tables[] = {lab->flags, NULL};
    require_verdict(be_parse_flags(argc, argv, tables, NULL, &error), &error);
}

void fuzz_flags(const char *text, size_t length)
{
    (void)length;
    static char line[1024]; // a lab keeps pointers into it
    be_format(line, sizeof line, "%s", text);
    char *argv[32] = {"lab"};
    int argc = 1;
    for (char *rest = line; rest && argc + 1 < (int)BE_LENGTH(argv);)
        argv[argc++] = strsep(&rest, "\t");
    parse_common_flags(argc, argv);
    for (const be_lab *const *lab = all_labs; *lab; lab++)
        parse_own_flags(*lab, argc, argv);
}
