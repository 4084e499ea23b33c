# Installs what the goals need, then reads what this machine has from a generated config.mk.

CONFIG := $(BUILD)/config.mk
GOALS := $(or $(MAKECMDGOALS),all)

ifeq ($(origin CXX),default)
CXX := c++
endif

# `sudo make install` builds nothing. Root has another PATH and other settings, so it would rebuild
# everything, and leave files that their owner could not replace.
ifeq ($(GOALS),install)
INSTALLS_AS_BUILT := $(shell if test -e $(CONFIG); then test -O $(CONFIG); \
                         else test -z "$$SUDO_USER" || test -O .; fi || echo yes)
endif
BUILDS_NOTHING := help clean format autograder handout uninstall dist \
                  $(if $(INSTALLS_AS_BUILT),install)

# The package sets of scripts/setup.
PACKAGE_SETS := $(if $(filter-out $(BUILDS_NOTHING),$(GOALS)),labs) \
                $(if $(filter test test-programs bundle gpu-check lint,$(GOALS)),test-programs) \
                $(if $(filter test lab16 %/lab16,$(GOALS)),mpi) \
                $(if $(filter test,$(GOALS)),test) \
                $(if $(filter lint format,$(GOALS)),lint)

# $(shell) runs even under -n, -q and -t, which must install nothing. Their letters must not be
# looked for in long options, or in the values of short ones.
MAKE_LETTERS := $(filter-out --% -I% -O%,$(filter -%,$(MFLAGS)))
DRY_RUN := $(strip $(foreach letter,n q t,$(findstring $(letter),$(MAKE_LETTERS))))

# $(call quote,TEXT) is TEXT as one shell word.
quote = '$(subst ','\'',$(1))'
SETTING_NAMES := CC CXX CPPFLAGS CFLAGS CXXFLAGS LDFLAGS LDLIBS ARCH WERROR DEPS \
                 CUDA CUDA_HOME OPENCL OPENMP MPI MPICC
SETTINGS = $(foreach name,$(SETTING_NAMES),$(name)=$(call quote,$($(name))))

# Probing takes a moment, and doing it on every run notices a toolkit that was installed since.
# config.mk is rewritten, and everything rebuilt, only when an answer or a setting changes.
ifneq ($(strip $(PACKAGE_SETS)),)
ifeq ($(DRY_RUN),)
ifneq ($(shell $(SETTINGS) SETUP=$(SETUP) scripts/setup $(PACKAGE_SETS) >&2 && echo ready),ready)
$(error Set-up is incomplete)
endif
endif
ifneq ($(shell $(SETTINGS) scripts/configure $(CONFIG) >&2 && echo ready),ready)
$(error Cannot write $(CONFIG))
endif
include $(CONFIG)
endif
