// The datagrams that wait for a room's next turn.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "retcon/options.hpp"

namespace retcon::rooms {

// It never grows. Each seat has a share of its own, so one client's flood sheds only its own.
class Inbox {
 public:
  struct Letter {
    MachineId from;
    bool expired;  // the token of its session
    std::int64_t at_us;
    std::span<const std::uint8_t> data;
  };

  explicit Inbox(int seats) : used_(seats) {
    letters_.reserve(seats * letters_per_seat);
    bytes_.reserve(seats * bytes_per_seat);
  }

  // False if that seat's share is full.
  bool add(const Letter& letter) {
    const std::span data = letter.data;
    Share& used = used_[letter.from];
    if (used.letters == letters_per_seat || used.bytes + data.size() > bytes_per_seat) return false;
    used = {used.letters + 1, used.bytes + data.size()};
    bytes_.insert(bytes_.end(), data.begin(), data.end());
    letters_.emplace_back(letter).data = std::span(bytes_).last(data.size());
    return true;
  }

  [[nodiscard]] std::span<const Letter> letters() const { return letters_; }

  void clear() {
    for (const Letter& letter : letters_) used_[letter.from] = {};
    letters_.clear();
    bytes_.clear();
  }

 private:
  static constexpr std::size_t letters_per_seat = 32;
  static constexpr std::size_t bytes_per_seat = std::size_t{8} * RETCON_MAX_DATAGRAM_BYTES;

  struct Share {
    std::size_t letters = 0;
    std::size_t bytes = 0;
  };

  std::vector<Share> used_;
  std::vector<Letter> letters_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace retcon::rooms
