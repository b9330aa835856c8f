// toml++, without its assertions. A bad file can break them, before the parser comes to refuse it: a debug build would
// then abort, and with NDEBUG Clang would compile the refusal away.
#pragma once

#include <cassert>

#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(expression) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
