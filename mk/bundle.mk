# A folder that runs on a GPU node without root or network.

.PHONY: bundle

BUNDLE := $(BUILD)/bundle/breakeven
BUNDLE_BUILD := $(BUILD)/bundle/build
BUNDLE_ARCH ?= -march=x86-64-v3

# The labs sit beside lib/, and the test programs one folder down. RPATH, unlike the newer RUNPATH,
# also serves the libraries' own dependencies.
ifdef RELOCATABLE
ALL_CFLAGS += -fPIC -fno-semantic-interposition
ALL_CXXFLAGS += -fPIC
ALL_LDFLAGS += -Wl,--disable-new-dtags '-Wl,-rpath,$$ORIGIN/lib:$$ORIGIN/../lib'
endif

# An MPI must be the cluster's own, so a bundle has none.
bundle:
	$(Q)$(MAKE) all test-programs BUILD=$(BUNDLE_BUILD) BIN=$(BUNDLE_BUILD) ARCH=$(BUNDLE_ARCH) \
	    RELOCATABLE=1 SETUP=no MPI=no CUB=$(CUB)
	$(Q)NVCC='$(NVCC)' scripts/bundle $(BUNDLE_BUILD) $(BUNDLE)
