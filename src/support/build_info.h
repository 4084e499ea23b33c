// How this program was built. The build generates the definitions.
#ifndef SRC_SUPPORT_BUILD_INFO_H
#define SRC_SUPPORT_BUILD_INFO_H

extern const char be_build_version[];  // "0.1.0"
extern const char be_build_commit[];   // ends in "-dirty" after an edit; may be "unknown"
extern const char be_build_compiler[]; // its name and version
extern const char be_build_flags[];    // those that affect the generated code

#endif
