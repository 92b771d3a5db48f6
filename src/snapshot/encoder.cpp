#include "snapshot/encoder.hpp"

#include "wire/masks.hpp"

namespace retcon::core {
namespace {

constexpr int max_kept_per_block = 12;
constexpr int drafts_per_block = 8;
// Fewer clients would save too little by sharing to give up any bytes for it.
constexpr int least_crowd = 8;
constexpr int crowd_habit_snapshots = 4;
// A draft's choice of codes shows in what is sent. With fewer rows moving, it would say too much of
// one that is hidden.
constexpr int least_drafted_rows = 16;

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

Encoder::Encoder(const Captures& captures, int clients, bool hides, Memory& memory)
    : captures_(captures),
      hides_(hides),
      drafts_(captures, hides && clients >= least_crowd ? drafts_per_block : 0, memory),
      spacings_(memory.take<Spacing>(captures.sheets().all().size())),
      shelves_(memory.take<Variants<Kept>>(captures.sheets().blocks())) {
  const std::uint64_t variants = clients > 1 ? std::min(clients, max_kept_per_block) : 0;
  kept_ = memory.take<Kept>(variants * captures.sheets().blocks());
  // An encoding is seldom half the size of its rows.
  bytes_ = memory.take<std::uint8_t>(variants * (2 * captures.sheets().frame_words() + 1024));
}

void Encoder::clear(int audience) {
  // An update that runs several ticks sends nothing between their snapshots.
  if (audience > 0) is_crowded_ = audience >= least_crowd;
  kept_count_ = byte_count_ = 0;
  drafts_.clear(is_crowded_ ? crowd_habit_snapshots : 1);
  for (const std::uint32_t block : captures_.used_blocks()) shelves_[block] = {};
  for (Spacing& spacing : spacings_) spacing.review(captures_.newest());
}

Encoder::Encoding Encoder::encode(const Feed& feed, std::uint32_t block) {
  const Ages usable = feed.usable(block);
  const std::int64_t newest = feed.current() - newest_of(usable);
  const Cover cover = feed.cover(feed.current(), block);
  if (usable != 0 && captures_.last_change(block) <= newest &&
      (!feed.selective() || feed.cover(newest, block) == cover)) {
    return {usable & -usable, 0, nullptr};
  }
  const Kept* found = shelves_[block].find(usable, [&](const Kept& kept) {
    return kept.covers[0] == cover && serves(kept.encoding.ages, usable) &&
           kept.snapshot == feed.current() && shows_the_same(kept, feed, block);
  });
  return found != nullptr ? found->encoding : encode_and_keep(feed, block);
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

bool Encoder::shows_all(const Feed& feed, std::uint32_t block, Ages ages) const {
  for (const int age : IdSet(feed.selective() ? ages | 1 : 0)) {
    const std::int64_t snapshot = feed.current() - age;
    if (feed.cover(snapshot, block) != captures_.cover(snapshot, block)) return false;
  }
  return true;
}

bool Encoder::shares_drafts_of(std::uint32_t block) const {
  return hides_ && is_crowded_ &&
         captures_.sheets().block(block).sheet->holds == Sheet::Holds::entities;
}

int Encoder::measure(const Feed& feed, std::uint32_t block) {
  Ages ages = spacing_of(block).choose(feed.usable(block));
  if (!defers_none(feed, block, ages))
    ages = baselines_of_each(feed, block, feed.cover(feed.current(), block).known);
  return encode_anew(feed, block, ages, nullptr).bits;
}

Encoder::Encoding Encoder::encode_and_keep(const Feed& feed, std::uint32_t block) {
  const Ages usable = feed.usable(block);
  Spacing& spacing = spacing_of(block);
  const Draft* draft = drafts_.find(feed.current(), block, usable);
  const Kept* first = shelves_[block].first();
  const Ages open =
      is_crowded_ && draft == nullptr
          ? spacing.narrow_to_share(usable, first != nullptr ? first->encoding.ages : 0)
          : usable;
  const Ages ages = draft != nullptr ? draft->ages : spacing.choose(open);
  if (feed.selective() && !defers_none(feed, block, ages)) {
    const SlotMask known = feed.cover(feed.current(), block).known;
    return encode_anew(feed, block, baselines_of_each(feed, block, known), nullptr);
  }
  const Ages other = shelves_[block].size() == 0 ? spacing.alternative(open) : ages;
  const bool is_trial = other != ages && draft == nullptr;
  const int other_bits =
      is_trial ? encode_anew(feed, block, other, draft_for(feed, block, other, true)).bits : 0;
  if (draft == nullptr) draft = draft_for(feed, block, ages, false);
  const Encoding encoding = encode_anew(feed, block, ages, draft);
  if (is_trial) spacing.note_trial(encoding.bits, other_bits);
  keep(feed, block, encoding);
  return encoding;
}

const Draft* Encoder::draft_for(const Feed& feed, std::uint32_t block, Ages ages, bool is_trial) {
  if (ages == 0) return nullptr;
  const bool is_shared =
      shares_drafts_of(block) &&
      count_of(captures_.cover(feed.current(), block).shown) >= least_drafted_rows;
  // One that cannot be kept would serve this client alone.
  const bool keeps = is_shared && !is_trial && drafts_.has_room();
  if (!keeps && !shows_all(feed, block, ages)) return nullptr;
  using Use = Drafts::Use;
  return &drafts_.make(feed.current(), block, ages,
                       keeps      ? Use::kept
                       : is_trial ? Use::trial
                                  : Use::once);
}

Encoder::Encoding Encoder::encode_anew(const Feed& feed, std::uint32_t block, Ages ages,
                                       const Draft* draft) {
  if (draft != nullptr && draft->moved_rows < least_drafted_rows && !shows_all(feed, block, ages))
    draft = nullptr;
  std::size_t count = 0;
  for (const int age : IdSet(ages)) baselines_[count++] = feed.baseline(block, age);

  BitWriter writer(scratch_, RETCON_MAX_DATAGRAM_BYTES);
  const Baseline now = feed.baseline(block, 0);
  if (!write_block(writer, captures_.sheets().block(block), {baselines_.data(), count}, now.cover,
                   now.rows, draft)) {
    return {ages, 0, nullptr};
  }
  ++encoded_blocks_;
  writer.finish(scratch_);
  const int bits = RETCON_MAX_DATAGRAM_BYTES * 8 - writer.room();
  captures_.sheets().block(block).sheet->encoded_bits += bits;
  return {ages, bits, scratch_.data()};
}

void Encoder::keep(const Feed& feed, std::uint32_t block, const Encoding& encoding) {
  Variants<Kept>& shelf = shelves_[block];
  const auto size = static_cast<std::size_t>(round_up(encoding.bits, 64) / 8);
  if (shelf.size() == max_kept_per_block || kept_count_ == kept_.size() ||
      byte_count_ + size > bytes_.size()) {
    return;
  }
  std::uint8_t* bytes = bytes_.data() + byte_count_;
  std::copy_n(encoding.bytes, size, bytes);
  byte_count_ += size;

  Kept& kept = kept_[kept_count_++];
  kept = {.newest_age = newest_of(encoding.ages),
          .snapshot = feed.current(),
          .encoding = {encoding.ages, encoding.bits, bytes}};
  Cover* cover = kept.covers.data();
  for (const int age : IdSet(encoding.ages | 1)) *cover++ = feed.cover(feed.current() - age, block);
  shelf.add(kept);
}

}  // namespace retcon::core
