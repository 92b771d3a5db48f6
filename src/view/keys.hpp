// Finds the snapshots that one entity is drawn from.
#pragma once

#include <array>

#include "snapshot/sheets.hpp"
#include "view/sight.hpp"

namespace retcon::core {

// A snapshot that speaks of one slot.
struct Key {
  bool operator==(const Key&) const = default;

  const std::uint32_t* row = nullptr;  // null if it says that the slot is empty
  Tick tick = -1;                      // -1 if there is none
};

struct Keys {
  bool operator==(const Keys&) const = default;

  std::array<Key, 3> past;  // the newest first; the others only if there is no `next`
  Key next;
};

// How far a machine's snapshots go.
struct Extent {
  [[nodiscard]] Tick tick_of(std::int64_t snapshot) const {
    return std::min(snapshot * every_ticks, last_tick);
  }

  std::int64_t newest;
  Tick last_tick;  // which the closing snapshot is of
  int every_ticks;
  Tick oldest_tick = 0;  // if the search is to stop short of all that are kept
};

// The snapshots that one client held at some time. `Store` is its own Unpacker, or its Feed on the
// server: both know each block's cover and carrier.
template <class Store>
struct Holdings {
  [[nodiscard]] Cover cover(std::int64_t snapshot, std::uint32_t block) const {
    const std::int64_t packet = store.carrier(snapshot, block);
    if (!(then != nullptr ? packets.had(*then, packet) : packets.has(packet)))
      return {~SlotMask{0}, 0};
    oldest_packet = std::min(oldest_packet, packet);
    return store.cover(snapshot, block);
  }

  const Store& store;
  const PacketSet& packets;
  const PacketSet::Earlier* then;  // or null
  std::int64_t& oldest_packet;     // that was looked at
};

// `Covers` is some Holdings, or the server's Captures for the truth.
template <class Covers>
Keys find_keys(const Covers& covers, const Frames& frames, Extent extent, const Sheet& sheet,
               std::uint32_t slot, Fine time) {
  const std::int64_t oldest =
      std::max(extent.oldest_tick / extent.every_ticks, extent.newest - frames.depth() + 1);
  const auto search = [&](std::int64_t& snapshot, int way) {
    for (; snapshot >= oldest && snapshot <= extent.newest; snapshot += way) {
      const Cover cover = covers.cover(snapshot, sheet.block_of(slot));
      if (((cover.known | ~cover.shown) & sheet.bit_of(slot)) == 0) continue;
      const bool is_there = (cover.known & sheet.bit_of(slot)) != 0;
      return Key{is_there ? frames.row(snapshot, sheet, slot) : nullptr, extent.tick_of(snapshot)};
    }
    return Key{};
  };

  Keys keys;
  if (time < 0) return keys;
  const Tick tick = time / fine_per_tick;
  std::int64_t earlier =
      tick >= extent.tick_of(extent.newest) ? extent.newest : tick / extent.every_ticks;
  std::int64_t later = earlier + 1;
  keys.past[0] = search(earlier, -1);
  if (keys.past[0].row == nullptr) return keys;
  keys.next = search(later, 1);
  for (std::size_t i = 1; i < keys.past.size() && keys.next.tick < 0; ++i) {
    const Key key = search(--earlier, -1);
    if (key.row == nullptr || key.tick >= keys.past[i - 1].tick) break;
    keys.past[i] = key;
  }
  return keys;
}

}  // namespace retcon::core
