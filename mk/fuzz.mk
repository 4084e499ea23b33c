# The fuzz targets in tests/fuzz. `make fuzz` searches with clang's libFuzzer, and tests/test_fuzz.c
# replays the inputs that were kept, with any compiler.

.PHONY: fuzz

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_ENGINE := tests/fuzz/engine.c tests/fuzz/mutate_json.c
FUZZ_TARGETS := $(call objects,$(filter-out $(FUZZ_ENGINE) cli/main.c, \
                    $(sort $(wildcard tests/fuzz/*.c)) $(CLI_SOURCES)))

$(BUILD)/tests/test_fuzz: $(FUZZ_TARGETS)

$(BUILD)/fuzzer: $(call objects,$(FUZZ_ENGINE)) $(FUZZ_TARGETS) $(ALL_LABS) $(LIBRARY)
	$(call step,LINK)
	$(Q)$(LINK) -fsanitize=fuzzer

fuzz:
	$(Q)$(MAKE) BUILD=$(FUZZ_BUILD) CC=$(call quote,$(FUZZ_CC)) SANITIZE=1 \
	    CFLAGS=-fsanitize=fuzzer-no-link CUDA=no OPENCL=no OPENMP=no MPI=no $(FUZZ_BUILD)/fuzzer
	$(Q)python3 scripts/fuzz.py --seconds $(FUZZ_SECONDS) $(FUZZ_BUILD) $(ONLY)
