#include "link/link.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/hash.hpp"
#include "base/prefetch.hpp"

namespace retcon::core {
namespace {

// An odd first byte holds 7 bits of the packet's number. This one is followed by 32.
constexpr std::uint64_t long_form = 2;
constexpr int short_bits = 7;
constexpr std::int64_t max_overtaken = 31;
constexpr std::int64_t max_short_gap = low_bits(short_bits) - max_overtaken;
// A first byte that ends in two zeros holds the low 6 of 14 bits.
constexpr int burst_bits = 14;
constexpr std::int64_t max_burst_overtaken = 1023;

constexpr std::int64_t loss_window_packets = 512;
constexpr int smoothing_samples = 8;

// Just over the 8 ticks between reports at 60 Hz, and just under 3.
constexpr Micros slow_echo_us = 140 * millisecond;
constexpr Micros quick_echo_us = 45 * millisecond;

[[gnu::noinline]] std::uint64_t hash_in_two(std::span<const std::uint8_t> body,
                                            std::uint64_t seed) {
  const std::size_t tail_bytes = tail_bytes_of(body.size());
  return hash_bytes(body.data(), body.size() - tail_bytes, seed + hash_tail(body, tail_bytes));
}

// The whole number seeds the tag, so an old packet with the same low bits fails it.
std::uint32_t tag_of(const PacketBuffer& packet, int size, std::uint64_t key,
                     std::int64_t sequence) {
  const std::span<const std::uint8_t> body(packet.data(), size);
  const std::uint64_t hash = body.size() <= tail_step_bytes
                                 ? hash_bytes(body.data(), body.size(), key + sequence)
                                 : hash_in_two(body, key + sequence);
  return static_cast<std::uint32_t>(hash & low_bits(Link::tag_bytes * 8));
}

}  // namespace

void Link::set_nonces(std::uint64_t ours, std::uint64_t theirs) {
  send_key_ = hash_value(ours, theirs);
  receive_key_ = hash_value(theirs, ours);
}

void Link::begin_packet(BitWriter& writer, Micros now_us) {
  departure(++sent_).at_us = static_cast<std::uint32_t>(now_us);
  if (sent_ - known_received_ <= max_short_gap) [[likely]] {
    writer.field(sent_ << 1 | 1, 8);
  } else {
    writer.write(long_form, 8);
    writer.field(sent_, 32);
  }
}

void Link::begin_burst_packet(BitWriter& writer, Micros now_us) {
  if (sent_ + 1 - known_received_ > (1 << burst_bits) - 1 - max_burst_overtaken)
    return begin_packet(writer, now_us);
  departure(++sent_).at_us = static_cast<std::uint32_t>(now_us);
  prefetch(&departure(sent_ + 8));
  writer.field(sent_ << 2, 2 + burst_bits);
}

int Link::seal(PacketBuffer& packet, int body_bytes) {
  departure(sent_).total_bytes = sent_bytes_ += body_bytes + tag_bytes + header_bytes;
  const std::uint32_t tag = tag_of(packet, body_bytes, send_key_, sent_);
  std::memcpy(packet.data() + body_bytes, &tag, sizeof tag);
  return body_bytes + tag_bytes;
}

std::span<const std::uint8_t> Link::seal(PacketBuffer& packet, int start_bytes, Ending& ending) {
  const std::span body = ending.follow(packet.data(), start_bytes);
  const std::size_t size = body.size() + tag_bytes;
  departure(sent_).total_bytes = sent_bytes_ += static_cast<std::uint32_t>(size + header_bytes);
  const std::uint64_t seed = send_key_ + sent_ + ending.hash_tail_of(body);
  const auto tag = static_cast<std::uint32_t>(
      hash_bytes(body.data(), body.size() - tail_bytes_of(body.size()), seed));
  std::memcpy(body.data() + body.size(), &tag, sizeof tag);
  return {body.data(), size};
}

Link::Arrival Link::open(BitReader& reader, const PacketBuffer& packet, int body_bytes,
                         std::int64_t& sequence) const {
  if (is_short(packet[0])) return open_short(reader, packet, body_bytes, sequence);
  const std::uint64_t first = reader.read(8);
  if (first == long_form) {
    sequence = widen(reader.read(32), 32, newest_ - max_overtaken);
  } else {
    sequence = widen(first >> 2 | reader.read(8) << 6, burst_bits, newest_ - max_burst_overtaken);
    reader.require(first % 4 == 0);
  }
  return reader.ok() ? classify(packet, body_bytes, sequence) : Arrival::invalid;
}

Link::Arrival Link::open_short(BitReader& reader, const PacketBuffer& packet, int body_bytes,
                               std::int64_t& sequence) const {
  sequence = widen(reader.read(8) >> 1, short_bits, newest_ - max_overtaken);
  return classify(packet, body_bytes, sequence);
}

Link::Arrival Link::classify(const PacketBuffer& packet, int body_bytes,
                             std::int64_t sequence) const {
  std::uint32_t tag;
  std::memcpy(&tag, packet.data() + body_bytes, sizeof tag);
  if ((tag & low_bits(tag_bytes * 8)) != tag_of(packet, body_bytes, receive_key_, sequence))
      [[unlikely]]
    return Arrival::invalid;
  if (sequence > newest_) [[likely]]
    return Arrival::newest;
  if (sequence < 1) return Arrival::invalid;
  // A repeat from further back is left for the reader to recognise.
  const std::int64_t age = newest_ - sequence;
  return age < 64 && (seen_ >> age & 1) != 0 ? Arrival::repeated : Arrival::overtaken;
}

void Link::accept(std::int64_t sequence, int size, Micros now_us) {
  ++recent_received_;
  received_bytes_ += size + header_bytes;
  const std::int64_t gap = sequence - newest_;
  if (gap == 1 || gap == 2) [[likely]] {
    seen_ = seen_ << gap | 1;
  } else if (gap <= 0) {
    seen_ |= gap > -64 ? std::uint64_t{1} << -gap : 0;
    return;
  } else {
    seen_ = (gap < 64 ? seen_ << gap : 0) | 1;
    // Losses in a row may be a full queue, and the same may be taking the echoes.
    echo_due_us_ = now_us;
    echo_repeats_ = gap > 3 ? 2 : 0;
  }
  newest_ = sequence;
  newest_at_us_ = now_us;
  recent_expected_ += gap;
  if (recent_expected_ >= loss_window_packets) [[unlikely]] {
    // Halving what is missing, not what arrived, keeps a perfect link at exactly zero.
    const std::int64_t missing = (recent_expected_ - recent_received_) / 2;
    recent_expected_ /= 2;
    recent_received_ = recent_expected_ - missing;
  }
}

Link::Echo Link::take_echo(Micros now_us) {
  if (echo_repeats_ > 0) [[unlikely]] {
    --echo_repeats_;
  } else {
    echo_sent_ = newest_;
    echo_due_us_ = now_us + (is_wanted_soon_ ? quick_echo_us : slow_echo_us);
  }
  // Only the low bits of each are written.
  return {static_cast<std::uint32_t>(newest_), (now_us - newest_at_us_) / Echo::hold_unit_us,
          static_cast<std::uint32_t>(newest_at_us_ / Sounding::clock_unit_us),
          received_bytes_ / Echo::received_unit_bytes, strain_};
}

std::optional<Sounding> Link::hear_echo(const Echo& echo, Micros now_us) {
  const auto age =
      static_cast<std::int64_t>((sent_ - echo.sequence) & low_bits(Echo::sequence_bits));
  const std::int64_t sequence = sent_ - age;
  if (sequence <= known_received_) return std::nullopt;
  known_received_ = sequence;
  is_wanted_soon_ = echo.strain != Strain::calm;
  if (age >= std::ssize(departures_) - 1) return std::nullopt;
  const Departure& left = departure(sequence);
  const std::uint32_t elapsed_us = static_cast<std::uint32_t>(now_us) - left.at_us;
  const Micros rtt_us = std::max<Micros>(0, elapsed_us - echo.hold * Echo::hold_unit_us);
  add_sample(rtt_us);

  const bool is_first = sounded_ == 0;
  const Departure last = std::exchange(sounded_departure_, left);
  const std::int64_t bytes = left.total_bytes - last.total_bytes;
  // Overtaken packets may make it a little more than was sent since.
  constexpr std::int64_t range = std::int64_t{1} << Echo::received_bits;
  const std::int64_t received =
      widen(echo.received - std::exchange(sounded_received_, echo.received), Echo::received_bits,
            std::max(bytes / Echo::received_unit_bytes - range * 3 / 4, std::int64_t{0}));
  return Sounding{.sent_us = now_us - elapsed_us,
                  .rtt_us = rtt_us,
                  .arrival = echo.arrival,
                  .packet_bytes = left.total_bytes - departure(sequence - 1).total_bytes,
                  .span_us = is_first ? 0 : left.at_us - last.at_us,
                  .packets = sequence - std::exchange(sounded_, sequence),
                  .bytes = bytes,
                  .lost_bytes = bytes - received * Echo::received_unit_bytes};
}

void Link::add_sample(Micros rtt_us) {
  // One sample that sat out a pause must not pass for a slow link.
  if (samples_ == smoothing_samples) rtt_us = std::min(rtt_us, 2 * rtt_us_ + 100 * millisecond);
  samples_ = std::min(samples_ + 1, smoothing_samples);
  if (samples_ > 1) jitter_us_ += (std::abs(rtt_us - rtt_us_) - jitter_us_) / (samples_ - 1);
  rtt_us_ += (rtt_us - rtt_us_) / samples_;
}

float Link::loss() const {
  return static_cast<float>(std::max<std::int64_t>(recent_expected_ - recent_received_, 0)) /
         static_cast<float>(std::max<std::int64_t>(recent_expected_, 1));
}

}  // namespace retcon::core
