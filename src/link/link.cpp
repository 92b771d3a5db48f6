#include "link/link.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/hash.hpp"

namespace retcon::core {
namespace {

// An odd first byte holds 7 bits of the packet's number. This one is followed by 32.
constexpr std::uint64_t long_form = 2;
constexpr int short_bits = 7;
constexpr std::int64_t max_overtaken = 31;
constexpr std::int64_t max_short_gap = low_bits(short_bits) - max_overtaken;

constexpr std::int64_t loss_window_packets = 512;
constexpr int smoothing_samples = 8;

// The whole number seeds the tag, so an old packet with the same low bits fails it.
std::uint32_t tag_of(const PacketBuffer& packet, int size, std::uint64_t key,
                     std::int64_t sequence) {
  return static_cast<std::uint32_t>(hash_bytes(packet.data(), size, key + sequence) &
                                    low_bits(Link::tag_bytes * 8));
}

}  // namespace

void Link::set_nonces(std::uint64_t ours, std::uint64_t theirs) {
  send_key_ = hash_value(ours, theirs);
  receive_key_ = hash_value(theirs, ours);
}

void Link::begin_packet(BitWriter& writer, Micros now_us) {
  sent_at_us_[++sent_ % sent_at_us_.size()] = static_cast<std::uint32_t>(now_us);
  if (sent_ - known_received_ <= max_short_gap) {
    writer.field(sent_ << 1 | 1, 8);
  } else {
    writer.write(long_form, 8);
    writer.field(sent_, 32);
  }
}

int Link::seal(PacketBuffer& packet, int body_bytes) const {
  const std::uint32_t tag = tag_of(packet, body_bytes, send_key_, sent_);
  std::memcpy(packet.data() + body_bytes, &tag, sizeof tag);
  return body_bytes + tag_bytes;
}

Link::Arrival Link::open(BitReader& reader, const PacketBuffer& packet, int body_bytes,
                         std::int64_t& sequence) const {
  const std::uint64_t first = reader.read(8);
  const bool is_short = (first & 1) != 0;
  if (!is_short && first != long_form) return Arrival::invalid;
  const std::uint64_t low = is_short ? first >> 1 : reader.read(32);
  const std::int64_t oldest = newest_ - max_overtaken;
  sequence =
      oldest + static_cast<std::int64_t>((low - oldest) & low_bits(is_short ? short_bits : 32));

  std::uint32_t tag;
  std::memcpy(&tag, packet.data() + body_bytes, sizeof tag);
  if ((tag & low_bits(tag_bytes * 8)) != tag_of(packet, body_bytes, receive_key_, sequence) ||
      !reader.ok() || sequence < 1) {
    return Arrival::invalid;
  }
  if (sequence > newest_) return Arrival::newest;
  return (seen_ >> (newest_ - sequence) & 1) != 0 ? Arrival::repeated : Arrival::overtaken;
}

void Link::accept(std::int64_t sequence, Micros now_us) {
  ++recent_received_;
  const std::int64_t gap = sequence - newest_;
  if (gap <= 0) {
    seen_ |= std::uint64_t{1} << -gap;
    return;
  }
  seen_ = (gap < 64 ? seen_ << gap : 0) | 1;
  newest_ = sequence;
  newest_at_us_ = now_us;
  recent_expected_ += gap;
  if (recent_expected_ >= loss_window_packets) {
    // Halving what is missing, not what arrived, keeps a perfect link at exactly zero.
    const std::int64_t missing = (recent_expected_ - recent_received_) / 2;
    recent_expected_ /= 2;
    recent_received_ = recent_expected_ - missing;
  }
}

Link::Echo Link::take_echo(Micros now_us) {
  echo_sent_ = newest_;
  return {static_cast<std::uint32_t>(newest_ & low_bits(Echo::sequence_bits)),
          (now_us - newest_at_us_) / Echo::hold_unit_us};
}

void Link::hear_echo(const Echo& echo, Micros now_us) {
  const auto age =
      static_cast<std::int64_t>((sent_ - echo.sequence) & low_bits(Echo::sequence_bits));
  const std::int64_t sequence = sent_ - age;
  if (sequence <= known_received_) return;
  known_received_ = sequence;
  if (age >= std::ssize(sent_at_us_)) return;
  const std::uint32_t elapsed_us =
      static_cast<std::uint32_t>(now_us) - sent_at_us_[sequence % sent_at_us_.size()];
  add_sample(std::max<Micros>(0, elapsed_us - echo.hold * Echo::hold_unit_us));
}

void Link::add_sample(Micros rtt_us) {
  // One sample that sat out a pause must not pass for a slow link.
  if (samples_ == smoothing_samples) rtt_us = std::min(rtt_us, 2 * rtt_us_ + 100 * millisecond);
  samples_ = std::min(samples_ + 1, smoothing_samples);
  if (samples_ > 1) jitter_us_ += (std::abs(rtt_us - rtt_us_) - jitter_us_) / (samples_ - 1);
  rtt_us_ += (rtt_us - rtt_us_) / samples_;
}

float Link::loss() const {
  if (recent_received_ >= recent_expected_) return 0;
  return static_cast<float>(recent_expected_ - recent_received_) /
         static_cast<float>(recent_expected_);
}

}  // namespace retcon::core
