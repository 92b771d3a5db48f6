#pragma once

#include "base/event_queue.hpp"
#include "image/image.hpp"
#include "record/log.hpp"
#include "record/press.hpp"
#include "record/spool.hpp"
#include "schema/input_layout.hpp"

namespace retcon::core {

// Makes chunks of the ticks as they become final, and hands them to the game.
class Recorder {
 public:
  struct Settings {
    std::uint64_t spool_bytes;
    int key_frame_ticks;  // or 0
    bool has_changes;
    std::size_t opaque_capacity;
    int shots_per_second;
  };

  Recorder(const Heading& heading, const Settings& settings, const Schema& schema,
           const InputLayout& layout, History& history, EventQueue& events, Memory& memory);
  Recorder(const Recorder&) = delete;

  [[nodiscard]] bool has_key_frame_at(Tick tick) const {
    return key_frame_ticks_ > 0 && tick > 0 && tick % key_frame_ticks_ == 0;
  }
  // For a server's next tick.
  ByteWriter& transcript() { return transcript_; }
  // The step of the next tick made a state that is now final.
  [[gnu::noinline]] void add_tick(const retcon_step& step, bool is_live, bool is_last,
                                  std::uint64_t confirmed_hash);
  // The live state has come from another machine.
  void go_on_from(Tick tick);
  void log(const LogEntry& entry);
  // In a match that is slow or stalled, ticks would otherwise wait long for their chunk.
  void flush_if_overdue(Micros now_us);
  void close(retcon_phase phase);

  const retcon_bytes* next_bytes();
  // Counts on past the writer's end. Returns why there is none, if so.
  Message write_clip(Tick from, bool is_bare, retcon_phase phase, ByteWriter& writer);

  [[nodiscard]] Tick ticks() const { return end_; }

 private:
  enum class Stream : std::uint8_t { unasked, flowing, over };

  void write_opening(const Heading& heading, Memory& memory);
  void add_key_frame(bool is_live);
  void flush_ticks();
  void spool(Chunk::Kind kind, Tick first, ByteWriter& raw);
  void lose(const Message& cause);
  [[nodiscard]] Chunk last_chunk(retcon_phase phase) const;

  const Schema& schema_;
  const InputLayout& layout_;
  History& history_;
  EventQueue& events_;
  Catalogue catalogue_;
  Image image_;
  int key_frame_ticks_;
  bool has_changes_;
  std::size_t opaque_capacity_;

  ByteWriter transcript_;
  ByteWriter scripts_;
  ByteWriter changes_;
  ByteWriter key_frame_;
  ByteWriter log_;
  std::uint64_t largest_raw_bytes_;
  Press press_;
  Spool spool_;
  ByteWriter opening_;  // the preamble and the first chunk

  Tick first_ = 0;  // of those that wait to be spooled
  Tick end_ = 0;
  std::uint64_t confirmed_hash_ = 0;
  Tick watched_first_ = -1;  // `first_` as it has been since then
  Micros watched_us_ = 0;
  bool is_closed_ = false;
  bool is_broken_ = false;
  Chunk last_{};
  Stream stream_ = Stream::unasked;
  Spool::Place taken_ = 0;
  retcon_bytes given_{};
};

}  // namespace retcon::core
