// Counts this program's allocations.
#include <cstdlib>
#include <new>

#include "ends.hpp"

std::atomic<std::size_t> retcon::secure_test::allocations = 0;

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++retcon::secure_test::allocations;
  return std::malloc(size);
}
void* operator new(std::size_t size) { return operator new(size, std::nothrow); }
// Inlined, these would look to GCC like a free of what new returned.
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}
