// All that a client's picture of the remote entities depends on, besides the snapshots themselves.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>

#include "schema/schema.hpp"

namespace retcon::core {

// The view time of every type, in one frame.
struct Glance {
  static constexpr Fine no_cap = std::int64_t{1} << 30;

  [[nodiscard]] Fine time_of(const Schema::Type& type) const {
    return clock - std::min(type.adapts_delay ? adaptive_delay : type.delay, delay_cap);
  }

  Fine clock = 0;
  Fine adaptive_delay = 0;
  // Until there are snapshots for the whole delay, and while smoothing is off.
  Fine delay_cap = 0;
};

// Which of the server's packets a client holds. One that is out of reach counts as held.
struct PacketSet {
  static constexpr std::int64_t reach = 512;

  // The same set when it was younger, as far as that can differ.
  struct Earlier {
    bool operator==(const Earlier&) const = default;

    std::int64_t newest = -1;
    std::uint64_t missing = 0;
  };

  void add(std::int64_t packet) {
    if (packet > newest) {
      const auto passed = static_cast<std::size_t>(std::min(packet - newest, reach + 1));
      missing <<= passed;
      for (std::size_t age = 1; age < passed && age < reach; ++age) missing.set(age);
      newest = packet;
    } else if (newest - packet < reach) {
      missing.reset(newest - packet);
    }
  }
  [[nodiscard]] bool has(std::int64_t packet) const {
    return packet >= 0 && packet <= newest &&
           (newest - packet >= reach || !missing[newest - packet]);
  }
  [[nodiscard]] bool had(const Earlier& then, std::int64_t packet) const {
    const std::int64_t age = then.newest - packet;
    return age >= 0 && (age >= 64 || (then.missing >> age & 1) == 0) && has(packet);
  }
  // As it would have been then, if nothing had come out of order since.
  [[nodiscard]] Earlier up_to(std::int64_t packet) const {
    const auto passed = static_cast<std::size_t>(std::min(newest - packet, reach));
    return {packet, ((missing >> passed) & std::bitset<reach>(~0ULL)).to_ullong()};
  }
  [[nodiscard]] Earlier now() const { return up_to(newest); }

  std::int64_t newest = -1;
  std::bitset<reach> missing;  // by age
};

// Packets came that changed what had been drawn at `glance`, so an offset began to fade.
struct Revision {
  Glance glance;
  PacketSet::Earlier before;
  PacketSet::Earlier after;
  std::int64_t oldest_packet = never;  // that it depends on
  double size = 0;                     // of the largest jump in position that it hid
  double weight = 0;                   // what is left of that
};

struct Sight {
  static constexpr std::size_t max_revisions = 12;

  [[nodiscard]] std::span<const Revision> revisions() const {
    return std::span(revision_list).first(revision_count);
  }

  // Offsets add up, so the one that is least missed is the one with the least left.
  void drop_lightest_revision() {
    const auto end = revision_list.begin() + revision_count--;
    std::shift_left(std::ranges::min_element(revision_list.begin(), end, {}, &Revision::weight),
                    end, 1);
  }

  Glance glance;
  PacketSet packets;
  Tick oldest_tick = 0;  // the client has had to forget the snapshots before it
  std::int64_t oldest_packet = never;
  std::size_t revision_count = 0;
  std::array<Revision, max_revisions> revision_list;  // the oldest first
};

}  // namespace retcon::core
