#pragma once

#include <span>
#include <utility>

#include "snapshot/encoder.hpp"
#include "timeline/field_log.hpp"

namespace retcon::core {

// Fills packets with the blocks of one snapshot, for one client at a time.
class Packer {
 public:
  Packer(const Captures& captures, int clients, Memory& memory)
      : sheets_(captures.sheets()),
        encoder_(captures, clients, memory),
        queue_(memory.take<std::uint32_t>(captures.sheets().blocks())),
        queued_in_(memory.take<std::uint64_t>(captures.sheets().blocks())) {}

  // Starts on a feed's current snapshot. What was left of another's is given up.
  void begin(Feed& feed) {
    feed_ = &feed;
    next_ = end_ = 0;
    ++round_;
  }
  // Only its first mention counts.
  void queue(std::uint32_t block) {
    if (std::exchange(queued_in_[block], round_) != round_) queue_[end_++] = block;
  }
  void leave_out(std::uint32_t block) { queued_in_[block] = round_; }
  void give_up() { feed_ = nullptr; }

  [[nodiscard]] bool is_busy_with(const Feed& feed) const { return feed_ == &feed && next_ < end_; }
  [[nodiscard]] int queued() const { return static_cast<int>(end_); }
  [[nodiscard]] std::uint32_t next_block() const { return queue_[next_]; }
  // Writes as many blocks as fit.
  void write(BitWriter& writer, std::int64_t sequence);
  // An encoding may go to many clients or to none, so what was sent of each sheet is shared out
  // among its fields as all its encodings were.
  void apportion(FieldLog& fields) const;

  [[nodiscard]] Encoder& encoder() { return encoder_; }
  [[nodiscard]] std::int64_t encoded_blocks() const { return encoder_.encoded_blocks(); }
  [[nodiscard]] std::int64_t sent_blocks() const { return sent_blocks_; }

 private:
  const Sheets& sheets_;
  Encoder encoder_;
  std::span<std::uint32_t> queue_;
  std::span<std::uint64_t> queued_in_;
  std::uint64_t round_ = 0;
  Feed* feed_ = nullptr;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::int64_t sent_blocks_ = 0;
};

}  // namespace retcon::core
