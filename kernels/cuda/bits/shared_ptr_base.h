// This part of GCC's <memory> says __attribute__((__noinline__)), which our macro would garble.
#pragma push_macro("__noinline__")
#undef __noinline__
#include_next <bits/shared_ptr_base.h>
#pragma pop_macro("__noinline__")
