// An engine's allocation hooks are global and take no context, but each match has its own heap.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <utility>
#include <vector>

#include "retcon/heap.hpp"

namespace physics {

class EngineHeap {
 public:
  // While one lasts, this thread's engine calls allocate from that heap.
  class Scope {
   public:
    explicit Scope(EngineHeap& heap) : outer_(std::exchange(current, &heap)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { current = outer_; }

   private:
    EngineHeap* outer_;
  };

  explicit EngineHeap(retcon::Heap heap) : heap_(std::move(heap)) {}

  // The hooks. Outside any scope they are the system's, for worlds that do not roll back.
  static void* allocate(std::size_t size) {
    if (current == nullptr) return std::malloc(size);
    if (void* block = current->heap_.allocate(size)) return block;
    // Neither engine checks for null, so the call must be able to finish.
    return current->spills_.emplace_back(size).data();
  }

  static void free(void* block) {
    if (current == nullptr) {
      std::free(block);
    } else {
      current->heap_.free(block);  // which refuses a spill
    }
  }

  // In place of `new`, which the hooks do not see.
  template <class T, class... Arguments>
  static T* make(Arguments&&... arguments) {
    static_assert(alignof(T) <= alignof(std::max_align_t));
    return ::new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  // Part of the world is then outside the region, so it must not be used again. Unlike the heap's
  // own count of failures, this does not roll back.
  [[nodiscard]] bool overflowed() const { return !spills_.empty(); }
  [[nodiscard]] const retcon::Heap& heap() const { return heap_; }

 private:
  static inline thread_local EngineHeap* current = nullptr;

  retcon::Heap heap_;
  std::vector<std::vector<std::byte>> spills_;
};

}  // namespace physics
