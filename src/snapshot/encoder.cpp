#include "snapshot/encoder.hpp"

namespace retcon::core {
namespace {

constexpr int max_kept_per_block = 12;
constexpr int max_extra_age = 3;

// The newest, and two more about half its age apart. Baselines that are closer together than that
// magnify their rounding more than they gain by being recent.
Ages spread_baselines(Ages usable) {
  if (usable == 0) return 0;
  const int spacing = std::max(1, std::countr_zero(usable) / 2);
  Ages chosen = 0;
  for (int i = 0; i < used_baselines && usable != 0; ++i) {
    const int age = std::countr_zero(usable);
    chosen |= Ages{1} << age;
    usable &= usable - 1;
    const Ages spaced = usable & ~low_bits(std::min(age + spacing, max_baseline_age));
    if (std::popcount(spaced) >= used_baselines - 1 - i) usable = spaced;
  }
  return chosen;
}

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
    : captures_(captures), shelves_(memory.take<Shelf>(captures.sheets().blocks())) {
  const std::uint64_t variants = clients > 1 ? std::min(clients, max_kept_per_block) : 0;
  kept_ = memory.take<Kept>(variants * captures.sheets().blocks());
  // An encoding is seldom half the size of its rows.
  words_ = memory.take<std::uint32_t>(variants * (captures.sheets().frame_words() / 2 + 256));
}

void Encoder::clear() {
  kept_count_ = word_count_ = 0;
  for (const std::uint32_t block : captures_.used_blocks()) shelves_[block] = {};
}

Encoder::Encoding Encoder::encode(const Feed& feed, std::uint32_t block) {
  const Ages usable = feed.usable(block);
  const Shelf& shelf = shelves_[block];
  // The more clients differ, the more each gives up in order to share.
  const int oldest_age = std::countr_zero(usable) + std::min(shelf.count / 2 + 1, max_extra_age);
  const Kept* best = nullptr;
  for (const Kept* kept = shelf.first; kept != nullptr; kept = kept->next) {
    const Ages ages = kept->encoding.ages;
    if ((ages & ~usable) != 0 || std::countr_zero(ages) > oldest_age) continue;
    if (best != nullptr && std::countr_zero(ages) >= std::countr_zero(best->encoding.ages))
      continue;
    const bool is_enough = std::popcount(ages) == used_baselines || ages == usable;
    if (is_enough && suits(*kept, feed, block)) best = kept;
  }
  if (best != nullptr) return best->encoding;

  const Ages ages = spread_baselines(usable);
  if (feed.selective() && !defers_none(feed, block, ages)) {
    return encode_anew(feed, block,
                       baselines_of_each(feed, block, feed.cover(feed.current(), block).known));
  }
  const Encoding encoding = encode_anew(feed, block, ages);
  keep(feed, block, encoding);
  return encoding;
}

bool Encoder::suits(const Kept& kept, const Feed& feed, std::uint32_t block) {
  if (kept.snapshot != feed.current()) return false;
  if (!feed.selective()) return true;
  const Cover* cover = kept.covers.data();
  for (const int age : IdSet(kept.encoding.ages | 1)) {
    if (*cover++ != feed.cover(feed.current() - age, block)) return false;
  }
  return true;
}

Encoder::Encoding Encoder::encode_anew(const Feed& feed, std::uint32_t block, Ages ages) {
  std::array<Baseline, max_baseline_age> baselines;
  std::size_t count = 0;
  for (const int age : IdSet(ages)) baselines[count++] = feed.baseline(block, age);

  BitWriter writer(scratch_, RETCON_MAX_DATAGRAM_BYTES);
  const Baseline now = feed.baseline(block, 0);
  if (!write_block(writer, captures_.sheets().block(block), Baselines(baselines.data(), count),
                   now.cover, now.rows)) {
    return {ages, 0, nullptr};
  }
  ++encoded_blocks_;
  const int bits = RETCON_MAX_DATAGRAM_BYTES * 8 - writer.room();
  std::memcpy(newest_words_.data(), scratch_.data(), writer.finish(scratch_));
  return {ages, bits, newest_words_.data()};
}

void Encoder::keep(const Feed& feed, std::uint32_t block, const Encoding& encoding) {
  Shelf& shelf = shelves_[block];
  const std::size_t words = (encoding.bits + 31) / 32;
  if (shelf.count == max_kept_per_block || kept_count_ == kept_.size() ||
      word_count_ + words > words_.size()) {
    return;
  }
  Kept& kept = kept_[kept_count_++];
  kept = {
      {encoding.ages, encoding.bits, words_.data() + word_count_}, feed.current(), {}, shelf.first};
  std::copy_n(encoding.words, words, words_.data() + word_count_);
  word_count_ += words;
  Cover* cover = kept.covers.data();
  for (const int age : IdSet(encoding.ages | 1)) *cover++ = feed.cover(feed.current() - age, block);
  shelf = {&kept, shelf.count + 1};
}

}  // namespace retcon::core
