// The logs of Oclgrind and of compute-sanitizer.
#include "classroom/findings.h"
#include "tests/fuzz/fuzz.h"

static be_findings read_and_tell(void (*read)(const char *, be_findings *), const char *log)
{
    be_findings findings = {0};
    read(log, &findings);
    be_text report = {0};
    be_tell_findings(&findings, "volatile int one;\n  two;\nthree;", &report);
    require((report.length > 0) == be_found_any(&findings));
    be_text_free(&report);
    return findings;
}

void fuzz_detector_log(const char *text, size_t length)
{
    (void)length;
    read_and_tell(be_read_oclgrind_log, text);
    be_findings findings = read_and_tell(be_read_sanitizer_log, text);
    // Only a summary can clear a kernel.
    require(be_found_any(&findings) || findings.failure[0] || strstr(text, "SUMMARY: "));
}
