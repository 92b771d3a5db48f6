#include "base/heap.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/memory.hpp"

namespace retcon::core {

static_assert(std::has_unique_object_representations_v<RegionHeap>);

RegionHeap::RegionHeap(std::size_t size) : end_(static_cast<Offset>(size / grain * grain)) {
  add_free(sizeof(RegionHeap), end_ - Offset{sizeof(RegionHeap)});
}

void* RegionHeap::allocate(std::size_t size, std::size_t alignment) {
  const bool possible =
      size < end_ && alignment <= RETCON_HEAP_ALIGNMENT && std::popcount(alignment) <= 1;
  const auto step = std::max(static_cast<std::uint32_t>(alignment), grain);
  const auto needed = static_cast<std::uint32_t>(grain + round_up(size > 0 ? size : 1, grain));
  const Offset found = possible ? find_free(needed + step - grain) : 0;
  if (found == 0) {
    ++failures_;
    return nullptr;
  }

  unlist(found);
  const Offset found_end = found + at(found).size;
  const auto block = static_cast<Offset>(round_up(found + grain, step) - grain);
  if (block > found) add_free(found, block - found);
  set_size(block, needed);
  at(block).next = seal_of(block);
  if (block + needed < found_end) add_free(block + needed, found_end - block - needed);

  ++blocks_;
  used_bytes_ += needed;
  peak_used_bytes_ = std::max(peak_used_bytes_, used_bytes_);
  return &at(block) + 1;
}

bool RegionHeap::free(const void* block) {
  const std::uintptr_t place =
      reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(this) - grain;
  if (!is_used(place)) return false;
  auto first = static_cast<Offset>(place);
  Offset end = first + at(first).size;
  --blocks_;
  used_bytes_ -= at(first).size;
  at(first).next = 0;

  if (end < end_ && is_free(end)) {
    unlist(end);
    end += at(end).size;
  }
  if (const Offset before = first - at(first).size_before; before < first && is_free(before)) {
    unlist(before);
    first = before;
  }
  add_free(first, end - first);
  return true;
}

retcon_heap_stats RegionHeap::stats() const {
  std::uint32_t largest = 0;
  if (filled_rows_ != 0) {
    const auto row = std::bit_width(filled_rows_) - 1;
    largest = at(heads_[row][std::bit_width(filled_columns_[row]) - 1]).size - grain;
  }
  return {sizeof(retcon_heap_stats),
          used_bytes_,
          end_ - used_bytes_,
          peak_used_bytes_,
          largest,
          blocks_,
          failures_};
}

RegionHeap::List RegionHeap::list_of(std::uint32_t size) {
  const std::uint32_t grains = size / grain;
  if (grains < columns) return {0, grains};
  const auto row = static_cast<std::uint32_t>(std::bit_width(grains / columns));
  return {row, (grains >> (row - 1)) - columns};
}

const RegionHeap::Header& RegionHeap::at(Offset block) const {
  return *reinterpret_cast<const Header*>(reinterpret_cast<const std::byte*>(this) + block);
}

RegionHeap::Header& RegionHeap::at(Offset block) {
  return *reinterpret_cast<Header*>(reinterpret_cast<std::byte*>(this) + block);
}

bool RegionHeap::is_free(Offset block) const { return at(block).next % grain == 0; }

// A caller's data may look like a seal, so the neighbours must agree too.
bool RegionHeap::is_used(std::uintptr_t block) const {
  if (block < sizeof(RegionHeap) || block >= end_ || block % grain != 0) return false;
  const auto first = static_cast<Offset>(block);
  const auto [size, size_before, seal, unused] = at(first);
  if (seal != seal_of(first) || size == 0 || (size | size_before) % grain != 0) return false;
  if (size > end_ - first || size_before > first - sizeof(RegionHeap)) return false;
  const bool follows =
      size_before == 0 ? first == sizeof(RegionHeap) : at(first - size_before).size == size_before;
  return follows && (first + size == end_ || at(first + size).size_before == size);
}

// Only the head of a list is tried, which bounds the time. Any block of a later list is enough.
RegionHeap::Offset RegionHeap::find_free(std::uint32_t size) const {
  auto [row, column] = list_of(size);
  if (const Offset head = heads_[row][column]; head != 0 && at(head).size >= size) return head;
  std::uint32_t later_columns = filled_columns_[row] & ~1U << column;
  if (later_columns == 0) {
    const std::uint32_t later_rows = filled_rows_ & ~1U << row;
    if (later_rows == 0) return 0;
    row = std::countr_zero(later_rows);
    later_columns = filled_columns_[row];
  }
  return heads_[row][std::countr_zero(later_columns)];
}

void RegionHeap::set_size(Offset block, std::uint32_t size) {
  at(block).size = size;
  if (block + size < end_) at(block + size).size_before = size;
}

void RegionHeap::add_free(Offset block, std::uint32_t size) {
  set_size(block, size);
  const auto [row, column] = list_of(size);
  Offset& head = heads_[row][column];
  at(block).next = head;
  at(block).previous = 0;
  if (head != 0) at(head).previous = block;
  head = block;
  filled_columns_[row] |= 1U << column;
  filled_rows_ |= 1U << row;
}

void RegionHeap::unlist(Offset block) {
  const Header& header = at(block);
  const auto [row, column] = list_of(header.size);
  (header.previous != 0 ? at(header.previous).next : heads_[row][column]) = header.next;
  if (header.next != 0) at(header.next).previous = header.previous;
  if (heads_[row][column] == 0) filled_columns_[row] &= ~(1U << column);
  if (filled_columns_[row] == 0) filled_rows_ &= ~(1U << row);
}

}  // namespace retcon::core
