// The scanner, and the adapter that rewrites CUDA C for each back end.
#include "src/device/adapter/scanner.h"
#include "src/device/adapter/source.h"
#include "tests/fuzz/fuzz.h"

static int count_breaks(const char *text)
{
    int breaks = 0;
    for (; *text; text++)
        breaks += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return breaks;
}

// The gaps and tokens, end to end, are the text.
static void scan(const char *text)
{
    be_scanner scanner = be_scanner_start("mine.cu", text);
    const char *next = scanner.next;
    be_token token;
    do {
        token = be_scan(&scanner);
        require(token.gap == next && token.text >= token.gap);
        require((token.length > 0) == (token.kind != BE_TOKEN_END));
        next = token.text + token.length;
    } while (token.kind != BE_TOKEN_END);
    require(next == text + strlen(text));
}

static void adapt(const be_source *source, be_dialect dialect, const char *text)
{
    static const char start[] = "\n#line 1 \"mine.cu\"\n";
    be_error error = {0};
    char *adapted = be_source_adapt(source, dialect, BE_F64, &error);
    require_verdict(adapted, &error);
    if (adapted && !strstr(text, "include")) {
        const char *own = strstr(adapted, start);
        require(own);
        // One more, because the adapter ends the last line.
        require(count_breaks(own + strlen(start)) == count_breaks(text) + 1);
    }
    free(adapted);
}

void fuzz_kernel(const char *text, size_t length)
{
    (void)length;
    scan(text);
    be_error error = {0};
    be_source *source = be_source_parse("mine.cu", text, &error);
    require_verdict(source, &error);
    if (!source)
        return;
    for (int i = 0; i < be_source_kernel_count(source); i++) {
        const be_signature *kernel = be_source_kernel(source, i);
        require(kernel->name[0] && strstr(kernel->entry, kernel->name));
        require(kernel->parameter_count <= BE_MAX_PARAMETERS);
    }
    adapt(source, BE_DIALECT_CUDA, text);
    adapt(source, BE_DIALECT_OPENCL, text);
    be_source_free(source);
}
