# Compiler flags. config.mk supplies the CONFIG_ variables; the user's flags come last, and win.

WARNINGS := -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror)

# These let loops over floats vectorise. Unlike -ffast-math, they keep NaN and the order of sums.
OPTIMISE := -O3 $(CONFIG_ARCH) -ffp-contract=fast -fno-math-errno -fno-trapping-math
# A short loop that straddles a 32-byte boundary can run at half speed, by the luck of the linker.
# Unrolling is clang's default, and lets gcc's loops keep up with a BLAS.
OPTIMISE += -falign-loops=32 -funroll-loops

# What results record, so that a run can be repeated.
CODE_FLAGS := $(strip $(OPTIMISE) $(CONFIG_OPENMP) $(CFLAGS))

ALL_CPPFLAGS = -D_GNU_SOURCE -D_DARWIN_C_SOURCE -I. -Iinclude $(CONFIG_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -g $(WARNINGS) $(CODE_FLAGS)
ALL_CXXFLAGS = -std=c++17 -g $(WARNINGS) $(OPTIMISE) $(CXXFLAGS)
ALL_LDFLAGS = $(CONFIG_LDFLAGS) $(LDFLAGS)

# CUDA, OpenCL and OpenBLAS are opened at run time, so that a program starts without them.
ALL_LDLIBS = -lbenchmark -lcjson -lutf8proc $(CONFIG_LDLIBS) -lpthread -ldl -lm $(LDLIBS)

# Everything that is compiled depends on these.
FLAG_FILES := $(CONFIG) mk/flags.mk

# $(call step,VERB) starts a recipe: it makes the target's folder and prints one short line.
ifeq ($(V),1)
Q :=
step = @mkdir -p $(@D)
else
Q := @
step = @mkdir -p $(@D) && printf '  %-4s %s\n' $(1) $(or $(2),$@)
endif
