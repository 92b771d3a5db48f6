#include "rewind/slips.hpp"

#include <bit>
#include <utility>

namespace retcon::core {
namespace {

// A failed search for a snapshot finds no packet to go by, so a few more are always described.
constexpr std::int64_t spare_packets = 24;
constexpr int delay_bits = 31;

// Most of a shape's or a pose's numbers are 0 or 1.
void describe_real(BitWriter& writer, double value) {
  const bool is_plain = std::bit_cast<std::uint64_t>(value) == 0 || value == 1;
  writer.flag(is_plain);
  is_plain ? writer.flag(value == 1) : writer.word(std::bit_cast<std::uint64_t>(value));
}
void describe_real(BitReader& reader, double& value) {
  std::uint64_t bits = 0;
  if (reader.read(1) == 0) {
    reader.word(bits);
  } else if (reader.read(1) != 0) {
    bits = std::bit_cast<std::uint64_t>(1.0);
  }
  value = std::bit_cast<double>(bits);
}

template <class Stream, class... Reals>
void describe_reals(Stream& stream, Reals&... values) {
  (describe_real(stream, values), ...);
}

template <class Stream, class Word>
void describe_word(Stream& stream, Word& word) {
  int width = width_of(word);
  stream.field(width, 7);
  stream.require(width <= 64);
  auto low = static_cast<std::uint32_t>(word);
  auto high = static_cast<std::uint32_t>(std::uint64_t{word} >> 32);
  stream.field(low, std::min(width, 32));
  stream.field(high, std::clamp(width - 32, 0, 32));
  if constexpr (!std::is_const_v<Word>) word = static_cast<Word>(std::uint64_t{high} << 32 | low);
}

template <class Stream, class Query>
void describe_query(Stream& stream, Query& query) {
  auto& [kind, part, centre, turn, half, radius] = query.shape;
  stream.field(query.skip, 3);
  stream.field(kind, 2);
  describe_word(stream, part);
  describe_word(stream, query.ignored);
  describe_word(stream, query.tag);
  describe_reals(stream, centre.x, centre.y, centre.z, turn.x, turn.y, turn.z, turn.w, half.x,
                 half.y, half.z, radius, query.path.x, query.path.y, query.path.z);
}

template <class Stream, class Sent>
void describe_receipt(Stream& stream, Sent& sent) {
  auto& receipt = sent.receipt;
  stream.flag(sent.answers_shot);
  stream.field(receipt.verdict, 2);
  stream.field(receipt.refusal, 3);
  stream.field(receipt.retry_ms, 10);
  stream.field(receipt.player, 10);
  stream.field(receipt.notes, 6);
  stream.number(receipt.tick);
  describe_word(stream, receipt.tag);
  describe_word(stream, receipt.entity);
  describe_word(stream, receipt.subject);
  auto& [share, point, normal, part] = receipt.contact;
  describe_word(stream, part);
  describe_reals(stream, receipt.rewound_ms, share, point.x, point.y, point.z, normal.x, normal.y,
                 normal.z);
  for (auto* pose : {&receipt.tested, &receipt.present}) {
    auto& [at, turn] = *pose;
    describe_reals(stream, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w);
  }
}

// Each is told by how it differs from a `later` one.
void write_glance(BitWriter& writer, const Glance& glance, const Glance& later) {
  writer.signed_number(later.clock - glance.clock);
  for (const auto delay : {&Glance::adaptive_delay, &Glance::delay_cap}) {
    writer.flag(glance.*delay != later.*delay);
    if (glance.*delay != later.*delay) writer.signed_number(later.*delay - glance.*delay);
  }
}
Glance read_glance(BitReader& reader, const Glance& later) {
  Glance glance = later;
  glance.clock -= unzigzag(reader.read_number());
  for (const auto delay : {&Glance::adaptive_delay, &Glance::delay_cap}) {
    if (reader.read(1) != 0) glance.*delay -= unzigzag(reader.read_number());
    reader.require(glance.*delay >= 0 && width_of(glance.*delay) <= delay_bits);
  }
  return glance;
}
constexpr Glance first_glance{0, 0, Glance::no_cap};

// The ages below `count` at which `has` holds.
template <class Has>
void write_age_list(BitWriter& writer, std::int64_t count, Has has) {
  std::int64_t next = 0;
  for (std::int64_t age = 0; age < count; ++age) {
    if (!has(age)) continue;
    writer.flag(true);
    writer.write_gamma(age - std::exchange(next, age + 1));
  }
  writer.flag(false);
}
template <class Add>
void read_age_list(BitReader& reader, std::int64_t count, Add add) {
  for (std::int64_t age = 0; reader.ok() && reader.read(1) != 0; ++age) {
    age += reader.read_gamma();
    reader.require(age < count);
    if (reader.ok()) add(age);
  }
}

void write_earlier(BitWriter& writer, const PacketSet::Earlier& then, const PacketSet& now) {
  writer.write_gamma(std::min<std::int64_t>(now.newest - then.newest, 1 << 30));
  const IdSet stragglers(then.missing & ~now.up_to(then.newest).missing);
  write_age_list(writer, width_of(stragglers.bits()),
                 [&](std::int64_t age) { return stragglers.has(static_cast<int>(age)); });
}
PacketSet::Earlier read_earlier(BitReader& reader, const PacketSet& now) {
  PacketSet::Earlier then{now.newest - reader.read_gamma()};
  read_age_list(reader, 64, [&](std::int64_t age) { then.missing |= std::uint64_t{1} << age; });
  return then;
}

void write_sight(BitWriter& writer, const Sight& sight, std::int64_t most_packets) {
  const PacketSet& packets = sight.packets;
  std::int64_t oldest = std::min(sight.oldest_packet, packets.newest);
  for (const Revision& revision : sight.revisions())
    oldest = std::min(oldest, revision.oldest_packet);
  write_glance(writer, sight.glance, first_glance);
  writer.signed_number(sight.glance.clock / fine_per_tick - sight.oldest_tick);
  writer.number(packets.newest + 1);
  write_age_list(writer, std::min(packets.newest - oldest + spare_packets, most_packets),
                 [&](std::int64_t age) { return packets.missing[age]; });
  writer.write_gamma(sight.revision_count);
  const Glance* later = &sight.glance;
  for (std::size_t i = 1; i <= sight.revision_count; ++i) {
    const Revision& revision = sight.revision_list[sight.revision_count - i];
    write_glance(writer, revision.glance, *std::exchange(later, &revision.glance));
    write_earlier(writer, revision.before, packets);
    write_earlier(writer, revision.after, packets);
  }
}

void read_testimony(BitReader& reader, Testimony& testimony) {
  Sight& sight = testimony.sight;
  reader.number(testimony.fired_ms);
  sight.glance = read_glance(reader, first_glance);
  sight.oldest_tick =
      std::max<Tick>(0, sight.glance.clock / fine_per_tick - unzigzag(reader.read_number()));
  sight.packets = {static_cast<std::int64_t>(reader.read_number()) - 1, {}};
  read_age_list(reader, PacketSet::reach,
                [&](std::int64_t age) { sight.packets.missing.set(age); });
  const auto revisions = static_cast<std::size_t>(reader.read_gamma());
  reader.require(revisions <= Sight::max_revisions);
  sight.revision_count = reader.ok() ? revisions : 0;
  const Glance* later = &sight.glance;
  for (std::size_t i = 1; i <= sight.revision_count; ++i) {
    Revision& revision = sight.revision_list[sight.revision_count - i];
    revision.glance = read_glance(reader, *std::exchange(later, &revision.glance));
    revision.before = read_earlier(reader, sight.packets);
    revision.after = read_earlier(reader, sight.packets);
  }
}

}  // namespace

BitWriter SlipCodec::write_testimony(const Testimony& testimony) {
  Sight sight = testimony.sight;
  for (std::int64_t packets = PacketSet::reach;;) {
    BitWriter writer(buffer_, RETCON_MAX_DATAGRAM_BYTES);
    writer.number(testimony.fired_ms);
    write_sight(writer, sight, packets);
    if (8 * RETCON_MAX_DATAGRAM_BYTES - writer.room() <= 8 * static_cast<int>(SightSlip::capacity))
      return writer;
    if (sight.revision_count > 0) {
      sight.drop_lightest_revision();
    } else {
      packets /= 2;
    }
  }
}

template <class AnySlip>
AnySlip SlipCodec::finish(BitWriter& writer) {
  AnySlip slip{static_cast<std::uint8_t>(writer.finish(buffer_)), {}};
  std::copy_n(buffer_.begin(), slip.size, slip.bytes.begin());
  return slip;
}

BitReader SlipCodec::open(std::span<const std::uint8_t> bytes) {
  const std::size_t size = std::min<std::size_t>(bytes.size(), RETCON_MAX_DATAGRAM_BYTES);
  std::copy_n(bytes.begin(), size, buffer_.begin());
  return {buffer_, static_cast<int>(size)};
}

SightSlip SlipCodec::write(const Testimony& testimony) {
  BitWriter writer = write_testimony(testimony);
  return finish<SightSlip>(writer);
}

ShotSlip SlipCodec::write(const Testimony& testimony, const retcon_query& query) {
  static_assert(8 * SightSlip::capacity + 5 + 39 + 2 * 71 + 14 * 65 <= 8 * ShotSlip::capacity);
  BitWriter writer = write_testimony(testimony);
  describe_query(writer, query);
  return finish<ShotSlip>(writer);
}

ReceiptSlip SlipCodec::write(const SentReceipt& sent) {
  static_assert(32 + 62 + 3 * 71 + 39 + 22 * 65 <= 8 * ReceiptSlip::capacity);
  BitWriter writer(buffer_, RETCON_MAX_DATAGRAM_BYTES);
  describe_receipt(writer, sent);
  return finish<ReceiptSlip>(writer);
}

bool SlipCodec::read(const SightSlip& slip, Testimony& testimony) {
  BitReader reader = open(slip.data());
  read_testimony(reader, testimony);
  return reader.at_end();
}

bool SlipCodec::read(const ShotSlip& slip, Testimony& testimony, retcon_query& query) {
  BitReader reader = open(slip.data());
  read_testimony(reader, testimony);
  query = {sizeof query};
  describe_query(reader, query);
  return reader.at_end();
}

bool SlipCodec::read(std::span<const std::uint8_t> bytes, SentReceipt& sent) {
  BitReader reader = open(bytes);
  sent.receipt = {sizeof sent.receipt};
  describe_receipt(reader, sent);
  return reader.at_end() && sent.receipt.refusal <= RETCON_REFUSAL_DECLINED;
}

}  // namespace retcon::core
