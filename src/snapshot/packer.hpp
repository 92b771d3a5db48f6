#pragma once

#include <span>
#include <utility>

#include "snapshot/encoder.hpp"
#include "snapshot/pages.hpp"
#include "timeline/field_log.hpp"

namespace retcon::core {

// Fills packets with the blocks of one snapshot, for one client at a time.
class Packer {
 public:
  Packer(const Captures& captures, int clients, bool hides, Memory& memory);

  // Once a new snapshot has been captured. What was left of the last is given up.
  void turn_over();

  // Each starts on a feed's current snapshot, and gives up what was left of another's. This one has
  // all the blocks: those of the consensus fields, and then the rest in order.
  void begin_whole(Feed& feed) {
    turn_to(feed);
    order_ = usual_order_.data();
    next_ = 0;
    end_ = captures_.used_blocks().size();
  }
  // This one has those that are then queued.
  void begin(Feed& feed) {
    turn_to(feed);
    order_ = queue_.data();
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
  [[nodiscard]] std::uint32_t next_block() const { return order_[next_]; }
  // A directory of as many blocks as fit, for that packet. It lasts until the next call.
  Ending& pack(int room_bytes, std::int64_t sequence);
  // An encoding may go to many clients or to none, so what was sent of each sheet is shared out
  // among its fields as all its encodings were.
  void apportion(FieldLog& fields);

  [[nodiscard]] Encoder& encoder() { return encoder_; }
  [[nodiscard]] std::int64_t encoded_blocks() const { return encoder_.encoded_blocks(); }
  [[nodiscard]] std::int64_t sent_blocks() const { return sent_blocks_; }

 private:
  void turn_to(Feed& feed) {
    feed_ = &feed;
    audience_ += feed.current() == captures_.newest() ? 1 : 0;
  }
  [[gnu::noinline]] Page& write_page(int room_bytes, bool may_share);
  [[gnu::noinline]] void note_sent(const Page& page, std::int64_t sequence);
  void add_piece(std::uint32_t block, int bits);

  const Captures& captures_;
  Feed* feed_ = nullptr;
  const std::uint32_t* order_ = nullptr;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  int audience_ = 0;  // of the newest snapshot
  std::int64_t sent_blocks_ = 0;
  std::span<std::uint32_t> usual_order_;
  Pages pages_;
  std::span<std::uint32_t> queue_;
  std::span<std::uint64_t> queued_in_;
  std::uint64_t round_ = 0;
  Encoder encoder_;
  // The last that was written.
  Page page_{};
  std::span<Page::Piece> pieces_;
  PacketBuffer bytes_{};
};

inline Ending& Packer::pack(int room_bytes, std::int64_t sequence) {
  Feed& feed = *feed_;
  const bool may_share = order_ == usual_order_.data() && !feed.selective();
  Page* page = may_share ? pages_.find(feed, next_, order_[next_], room_bytes) : nullptr;
  if (page != nullptr) {
    ++page->copies;
  } else {
    page = &write_page(room_bytes, may_share);
  }
  if (order_ == usual_order_.data() && next_ == 0 && page->end == end_) {
    feed.add_whole_packet(sequence);
  } else {
    note_sent(*page, sequence);
  }
  sent_blocks_ += page->coded_blocks;
  next_ = page->end;
  return page->ending;
}

}  // namespace retcon::core
