#include <cstring>
#include <new>

#include "base/heap.hpp"
#include "base/message.hpp"
#include "base/sized_struct.hpp"
#include "retcon/heap.h"

retcon_status retcon_heap_create(void* data, size_t size, retcon_heap** heap, retcon_error* error) {
  using namespace retcon::core;
  const auto refuse = [&](const Message& why) { return fail(error, RETCON_INVALID_ARGUMENT, why); };
  if (heap == nullptr) return refuse(Message("the place for the heap is NULL"));
  *heap = nullptr;
  if (data == nullptr) return refuse(Message("the heap's memory is NULL"));
  if (reinterpret_cast<uintptr_t>(data) % RETCON_HEAP_ALIGNMENT != 0) {
    return refuse(Message("the heap's memory must be aligned to %d bytes", RETCON_HEAP_ALIGNMENT));
  }
  if (size < RETCON_HEAP_MIN_BYTES || size > RETCON_HEAP_MAX_BYTES) {
    return refuse(Message("the heap's size must be from %d to %d bytes", RETCON_HEAP_MIN_BYTES,
                          RETCON_HEAP_MAX_BYTES));
  }
  *heap = reinterpret_cast<retcon_heap*>(new (std::memset(data, 0, size)) RegionHeap(size));
  return RETCON_OK;
}

void* retcon_heap_allocate(retcon_heap* heap, size_t size, size_t alignment) {
  if (heap == nullptr) return nullptr;
  return reinterpret_cast<retcon::core::RegionHeap*>(heap)->allocate(size, alignment);
}

bool retcon_heap_free(retcon_heap* heap, void* block) {
  return block == nullptr ||
         (heap != nullptr && reinterpret_cast<retcon::core::RegionHeap*>(heap)->free(block));
}

void retcon_heap_describe(const retcon_heap* heap, retcon_heap_stats* stats) {
  using namespace retcon::core;
  if (heap == nullptr || stats == nullptr) return;
  write_sized(reinterpret_cast<const RegionHeap*>(heap)->stats(), stats);
}
