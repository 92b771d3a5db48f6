// Holds what a library's callbacks deliver until the driver asks for it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "retcon/transport.h"

namespace retcon::driving {

// It never grows: what does not fit is lost, as in a socket's buffer.
class Inbox {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool full() const { return size_ == slots_.size(); }
  [[nodiscard]] bool has_datagram() const { return datagrams_ > 0; }

  void add_datagram(const retcon_address& from, std::span<const std::uint8_t> bytes) {
    retcon_incoming* slot = add(from, nullptr);
    if (slot == nullptr) return;
    slot->size = std::min(bytes.size(), sizeof slot->bytes);
    std::copy_n(bytes.begin(), slot->size, slot->bytes);
    ++datagrams_;
  }
  // `cause` must be a literal.
  void add_unreachable(const retcon_address& from, const char* cause) { add(from, cause); }

  retcon_incoming_kind take(retcon_incoming& incoming) {
    if (empty()) return RETCON_INCOMING_NOTHING;
    incoming = slots_[first_];
    first_ = (first_ + 1) % slots_.size();
    --size_;
    if (incoming.cause != nullptr) return RETCON_INCOMING_UNREACHABLE;
    --datagrams_;
    return RETCON_INCOMING_DATAGRAM;
  }

 private:
  retcon_incoming* add(const retcon_address& from, const char* cause) {
    if (full()) return nullptr;
    retcon_incoming& slot = slots_[(first_ + size_++) % slots_.size()];
    slot.from = from;
    slot.cause = cause;
    return &slot;
  }

  std::vector<retcon_incoming> slots_{RETCON_MAX_CLIENTS};
  std::size_t first_ = 0;
  std::size_t size_ = 0;
  std::size_t datagrams_ = 0;
};

}  // namespace retcon::driving
