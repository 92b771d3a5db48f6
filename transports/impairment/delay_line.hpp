// The model of a bad link that the simulator and the UDP transport share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "retcon/impairment.h"
#include "retcon/random.hpp"
#include "retcon/retcon.h"

namespace retcon::impairment {

// Returns what is wrong with `link`, or null. Written so that NaN fails each test.
inline const char* find_fault(const retcon_impairment& link) {
  if (!(link.rtt_ms >= 0 && link.rtt_ms <= 60000)) return "rtt_ms must be from 0 to 60000";
  if (!(link.jitter_ms >= 0 && link.jitter_ms <= 60000)) return "jitter_ms must be from 0 to 60000";
  if (!(link.loss >= 0 && link.loss <= 1)) return "loss must be from 0 to 1";
  if (!(link.duplicate >= 0 && link.duplicate <= 1)) return "duplicate must be from 0 to 1";
  if (!(link.kbps >= 0 && link.kbps <= 1e12)) return "kbps must be from 0 (unlimited) to 1e12";
  if (std::ranges::any_of(link.reserved, [](double value) { return value != 0; }))
    return "reserved must be zero";
  return nullptr;
}

// Holds packets until they are due. It allocates only when it holds more than ever before.
class DelayLine {
 public:
  struct Packet {
    retcon_machine machine = RETCON_NO_MACHINE;  // the other end
    std::vector<std::uint8_t> bytes;
  };

  // Loses, doubles and delays a packet that sets out at `now_us`.
  void send(const retcon_impairment& link, retcon::Random& random, std::int64_t now_us,
            retcon_machine machine, std::span<const std::uint8_t> bytes) {
    if (random.chance(link.loss)) return;
    for (int copies = random.chance(link.duplicate) ? 2 : 1; copies > 0; --copies) {
      const double delay_ms = link.rtt_ms / 2 + link.jitter_ms * (2 * random.unit() - 1);
      // At least 1 us, so that of two machines updated at one instant neither hears first.
      const auto delay_us = std::max<std::int64_t>(1, static_cast<std::int64_t>(delay_ms * 1000));
      hold(now_us + delay_us, machine, bytes);
    }
  }

  void hold(std::int64_t due_us, retcon_machine machine, std::span<const std::uint8_t> bytes) {
    if (free_.empty()) {
      free_.push_back(packets_.size());
      packets_.emplace_back().bytes.reserve(RETCON_MAX_DATAGRAM_BYTES);
    }
    const std::size_t index = free_.back();
    free_.pop_back();
    packets_[index].machine = machine;
    packets_[index].bytes.assign(bytes.begin(), bytes.end());
    queue_.push_back({due_us, sent_++, index});
    std::push_heap(queue_.begin(), queue_.end(), Later{});
  }

  // Returns the earliest packet that is due, or null. It is valid until the next send or hold.
  const Packet* take(std::int64_t now_us) {
    if (next_due_us() > now_us) return nullptr;
    std::pop_heap(queue_.begin(), queue_.end(), Later{});
    free_.push_back(queue_.back().index);
    queue_.pop_back();
    return &packets_[free_.back()];
  }

  [[nodiscard]] std::int64_t next_due_us() const {
    return queue_.empty() ? std::numeric_limits<std::int64_t>::max() : queue_.front().due_us;
  }
  [[nodiscard]] std::size_t size() const { return queue_.size(); }

 private:
  struct Entry {
    std::int64_t due_us;
    std::uint64_t order;
    std::size_t index;
  };
  struct Later {
    bool operator()(const Entry& a, const Entry& b) const {
      return a.due_us != b.due_us ? a.due_us > b.due_us : a.order > b.order;
    }
  };

  std::vector<Entry> queue_;
  std::vector<Packet> packets_;
  std::vector<std::size_t> free_;
  std::uint64_t sent_ = 0;
};

}  // namespace retcon::impairment
