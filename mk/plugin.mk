# The Oclgrind plug-in that counts for the exercises, where its headers are found.

PLUGIN := $(BIN)/breakeven-counts.so
PLUGIN_SOURCES := $(sort $(wildcard tools/plugin/*.cc))

ifneq ($(and $(CONFIG_PLUGIN),$(PLUGIN_SOURCES)),)
# Oclgrind is built without type information, so a class that extends one of its own must be too.
$(OBJECTS)/tools/plugin/%.o: ALL_CXXFLAGS += -fPIC -fno-rtti -Itools/plugin

$(PLUGIN): $(call objects,$(PLUGIN_SOURCES))
	$(call step,LINK)
	$(Q)$(CXX) -shared $(CXXFLAGS) $(ALL_LDFLAGS) $^ -o $@ -loclgrind

$(LAB_PROGRAMS) $(BIN)/breakeven $(TEST_PROGRAMS): | $(PLUGIN)
endif
