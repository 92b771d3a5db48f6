#pragma once

#include "image/image.hpp"
#include "record/format.hpp"
#include "record/press.hpp"

namespace retcon::core {

// A recording's file, checked and indexed. Nothing in it is trusted.
class Reel {
 public:
  struct Entry {
    Chunk chunk;
    const std::uint8_t* packed;
  };

  // The chunks of one kind, in order.
  struct Track {
    // The last that starts at or before `tick`, or null.
    [[nodiscard]] const Entry* at(Tick tick) const;

    std::span<Entry> entries;
    std::size_t largest_raw_bytes = 0;
  };

  // Holds one chunk of a track at a time, unpacked.
  class Tray {
   public:
    Tray(const Reel& reel, const Track& track, Memory& memory)
        : reel_(reel), raw_(memory.take<std::uint8_t>(track.largest_raw_bytes)) {}
    // The reader has failed if the chunk cannot be unpacked.
    ByteReader open(const Entry& entry);

   private:
    const Reel& reel_;
    std::span<std::uint8_t> raw_;
    const Entry* held_ = nullptr;
  };

  // Then look at the memory, and at `fault`.
  Reel(Bytes file, Memory& memory);

  // Why it is refused, if it is.
  [[nodiscard]] const Message& fault() const { return fault_; }
  [[nodiscard]] const Heading& heading() const { return heading_; }
  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] const Track& track(Chunk::Kind kind) const {
    return tracks_[static_cast<std::size_t>(kind) - 1];
  }
  [[nodiscard]] Tick first() const { return first_; }
  [[nodiscard]] Tick end() const { return end_; }
  [[nodiscard]] bool has_changes() const { return !track(Chunk::Kind::changes).entries.empty(); }
  [[nodiscard]] retcon_recording_info info() const;

  // For a chunk whose checksums hold.
  [[nodiscard]] Message senseless(Tick tick) const;

 private:
  template <class Call>
  void walk(Bytes file, Call call);
  [[nodiscard]] bool follows(const Chunk& chunk);
  void read_heading(Memory& memory);
  void check_sizes();

  Unpress unpress_;
  std::array<Track, static_cast<std::size_t>(Chunk::Kind::end)> tracks_;
  Heading heading_{};
  Catalogue catalogue_;
  Tick first_ = 0;
  Tick end_ = 0;
  Chunk previous_{};
  Message fault_;
};

}  // namespace retcon::core
