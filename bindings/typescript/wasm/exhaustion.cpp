// The module is built without unwinding, so a `new` that finds no room cannot throw. It calls
// JavaScript instead, whose exception passes through these frames to the caller: see src/calls.ts.
#include <new>

extern "C" __attribute__((import_module("host"), import_name("exhausted"))) void exhausted();

namespace {
[[maybe_unused]] const std::new_handler usual = std::set_new_handler(exhausted);
}
