# SANITIZE=1 builds with AddressSanitizer and UndefinedBehaviorSanitizer, which end a program at its
# first finding. Such a build is for tests: its timings mean nothing.

ifeq ($(SANITIZE),1)
# -O1 and line tables alone keep the build short.
override CFLAGS += -O1 -fno-unroll-loops -fno-omit-frame-pointer \
                   -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -g1
# gcc's two shared run-time libraries each keep their own log, and one of them ignores log_path.
ifeq ($(findstring clang,$(shell $(CC) --version)),)
# -rdynamic lets the stand-in driver, which holds a sanitized simulator, find them in the program.
override CFLAGS += -static-libasan -static-libubsan -rdynamic
else
# A loop with checks in it cannot be vectorised, and clang would warn of each.
override CFLAGS += -Wno-pass-failed
endif

TEST_WRAPPER := scripts/with-sanitizers
endif
