#include "snapshot/encoder.hpp"

namespace retcon::core {
namespace {

constexpr int max_kept_per_block = 12;
constexpr int max_extra_age = 3;

// Under a budget each entity has its own baselines: the newest that happened to carry it.
Ages baselines_of_each(const Feed& feed, std::uint32_t block, SlotMask known) {
  const Ages usable = feed.usable(block);
  Ages chosen = usable & -usable;
  std::array<SlotMask, used_baselines> lacking{known, known, known};
  for (const int age : IdSet(usable)) {
    const SlotMask found = feed.cover(feed.current() - age, block).known & lacking.back();
    if (found == 0) continue;
    chosen |= Ages{1} << age;
    for (int i = used_baselines - 1; i > 0; --i) lacking[i] &= ~(found & ~lacking[i - 1]);
    lacking[0] &= ~found;
  }
  return chosen;
}

bool defers_none(const Feed& feed, std::uint32_t block, Ages ages) {
  for (const int age : IdSet(ages | 1)) {
    const Cover cover = feed.cover(feed.current() - age, block);
    if (cover.known != cover.shown) return false;
  }
  return true;
}

}  // namespace

Encoder::Encoder(const Captures& captures, int clients, Memory& memory)
    : captures_(captures),
      spacings_(memory.take<Spacing>(captures.sheets().all().size())),
      shelves_(memory.take<Shelf>(captures.sheets().blocks())) {
  const std::uint64_t variants = clients > 1 ? std::min(clients, max_kept_per_block) : 0;
  kept_ = memory.take<Kept>(variants * captures.sheets().blocks());
  // An encoding is seldom half the size of its rows.
  bytes_ = memory.take<std::uint8_t>(variants * (2 * captures.sheets().frame_words() + 1024));
}

void Encoder::clear() {
  kept_count_ = byte_count_ = 0;
  for (const std::uint32_t block : captures_.used_blocks()) shelves_[block] = {};
  for (Spacing& spacing : spacings_) spacing.review(captures_.newest());
}

Encoder::Encoding Encoder::encode(const Feed& feed, std::uint32_t block) {
  const Ages usable = feed.usable(block);
  const int newest_age = std::countr_zero(usable);
  const std::int64_t newest = feed.current() - newest_age;
  if (usable != 0 && captures_.last_change(block) <= newest &&
      (!feed.selective() || feed.cover(newest, block) == feed.cover(feed.current(), block))) {
    return {usable & -usable, 0, nullptr};
  }

  const Shelf& shelf = shelves_[block];
  // The more clients differ, the more each gives up in order to share.
  const int oldest_age = newest_age + std::min(shelf.count, max_extra_age);
  for (const Kept* kept = shelf.first; kept != nullptr && kept->newest_age <= oldest_age;
       kept = kept->next) {
    const Ages ages = kept->encoding.ages;
    if ((ages & ~usable) == 0 && (kept->has_all_baselines || ages == usable) &&
        kept->snapshot == feed.current() &&
        (!feed.selective() || shows_the_same(*kept, feed, block))) {
      return kept->encoding;
    }
  }
  return encode_and_keep(feed, block);
}

bool Encoder::shows_the_same(const Kept& kept, const Feed& feed, std::uint32_t block) {
  const Cover* cover = kept.covers.data();
  for (const int age : IdSet(kept.encoding.ages | 1)) {
    if (*cover++ != feed.cover(feed.current() - age, block)) return false;
  }
  return true;
}

Spacing& Encoder::spacing_of(std::uint32_t block) const {
  const Sheets& sheets = captures_.sheets();
  return spacings_[sheets.block(block).sheet - sheets.all().data()];
}

int Encoder::measure(const Feed& feed, std::uint32_t block) {
  Ages ages = spacing_of(block).choose(feed.usable(block));
  if (!defers_none(feed, block, ages))
    ages = baselines_of_each(feed, block, feed.cover(feed.current(), block).known);
  return encode_anew(feed, block, ages).bits;
}

Encoder::Encoding Encoder::encode_and_keep(const Feed& feed, std::uint32_t block) {
  Spacing& spacing = spacing_of(block);
  const Ages ages = spacing.choose(feed.usable(block));
  if (feed.selective() && !defers_none(feed, block, ages)) {
    return encode_anew(feed, block,
                       baselines_of_each(feed, block, feed.cover(feed.current(), block).known));
  }
  const Ages alternative = spacing.alternative(feed.usable(block));
  const bool is_trial = alternative != ages && shelves_[block].count == 0;
  const int alternative_bits = is_trial ? encode_anew(feed, block, alternative).bits : 0;
  const Encoding encoding = encode_anew(feed, block, ages);
  if (is_trial) spacing.note_trial(encoding.bits, alternative_bits);
  keep(feed, block, encoding);
  return encoding;
}

Encoder::Encoding Encoder::encode_anew(const Feed& feed, std::uint32_t block, Ages ages) {
  std::array<Baseline, max_baseline_age> baselines;
  std::size_t count = 0;
  for (const int age : IdSet(ages)) baselines[count++] = feed.baseline(block, age);

  BitWriter writer(scratch_, RETCON_MAX_DATAGRAM_BYTES);
  const Baseline now = feed.baseline(block, 0);
  if (!write_block(writer, captures_.sheets().block(block), {baselines.data(), count}, now.cover,
                   now.rows)) {
    return {ages, 0, nullptr};
  }
  ++encoded_blocks_;
  writer.finish(scratch_);
  const int bits = RETCON_MAX_DATAGRAM_BYTES * 8 - writer.room();
  captures_.sheets().block(block).sheet->encoded_bits += bits;
  return {ages, bits, scratch_.data()};
}

void Encoder::keep(const Feed& feed, std::uint32_t block, const Encoding& encoding) {
  Shelf& shelf = shelves_[block];
  const auto size = static_cast<std::size_t>(round_up(encoding.bits, 64) / 8);
  if (shelf.count == max_kept_per_block || kept_count_ == kept_.size() ||
      byte_count_ + size > bytes_.size()) {
    return;
  }
  std::uint8_t* bytes = bytes_.data() + byte_count_;
  std::copy_n(encoding.bytes, size, bytes);
  byte_count_ += size;

  const int newest_age = std::countr_zero(encoding.ages);
  Kept** place = &shelf.first;
  while (*place != nullptr && (*place)->newest_age <= newest_age) place = &(*place)->next;
  Kept& kept = kept_[kept_count_++];
  kept = {{encoding.ages, encoding.bits, bytes},
          feed.current(),
          newest_age,
          std::popcount(encoding.ages) == used_baselines,
          *place};
  Cover* cover = kept.covers.data();
  for (const int age : IdSet(encoding.ages | 1)) *cover++ = feed.cover(feed.current() - age, block);
  *place = &kept;
  ++shelf.count;
}

}  // namespace retcon::core
