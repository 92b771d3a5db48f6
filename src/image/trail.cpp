#include "image/trail.hpp"

namespace retcon::core {
namespace {

constexpr std::size_t first_digest_place = 2;

// Entities keep their alignment, as the game's callbacks may be shown them.
std::size_t block_word_of(const Catalogue& catalogue) {
  return static_cast<std::size_t>(
      round_up(first_digest_place + catalogue.digest_words(), Memory::alignment / 8));
}

}  // namespace

std::uint64_t Trail::bytes_per_state(const Catalogue& catalogue, const History& history) {
  return 8 * block_word_of(catalogue) +
         round_up(history.live().layout->block_bytes(), Memory::alignment);
}

Trail::Trail(const Catalogue& catalogue, const History& history, std::uint64_t bytes,
             Memory& memory)
    : layout_(history.live().layout),
      block_bytes_(layout_->block_bytes()),
      block_word_(block_word_of(catalogue)),
      stride_words_(static_cast<std::size_t>(bytes_per_state(catalogue, history) / 8)),
      has_more_than_entities_(!history.has_entities_only()),
      has_room_(bytes / 8 >= stride_words_),
      places_(memory.take<std::int64_t>(has_room_ ? bytes / 8 / stride_words_ * stride_words_ : 1)),
      next_(places_.data()) {
  if (places_.size() >= stride_words_) last_ = &places_[places_.size() - stride_words_];
  clear();
}

void Trail::keep_digests(const History& history, Tick tick, bool is_live) {
  auto* words = reinterpret_cast<std::uint64_t*>(next_);
  words[1] = history.foreign_hash(tick, is_live);
  history.write_digests(tick, is_live, words + first_digest_place);
}

void Trail::pin(Tick tick, Tick now, Tick until) {
  pinned_ = now < pinned_until_ ? std::min(pinned_, tick) : tick;
  pinned_until_ = std::max(pinned_until_, until);
}

void Trail::clear() {
  for (std::size_t word = 0; word < places_.size(); word += stride_words_) places_[word] = vacant;
  pinned_ = has_room_ ? never : vacant;
  pinned_until_ = has_room_ ? 0 : never;
}

std::optional<Trail::Found> Trail::from(Tick tick) const {
  std::int64_t* best = nullptr;
  for (std::size_t word = 0; word < places_.size(); word += stride_words_) {
    const Tick kept = places_[word];
    if (kept != vacant && kept >= tick && (best == nullptr || kept < *best)) best = &places_[word];
  }
  if (best == nullptr) return {};
  const auto* words = reinterpret_cast<const std::uint64_t*>(best);
  return Found{*best,
               {{layout_, reinterpret_cast<std::byte*>(best + block_word_)},
                words + first_digest_place,
                words[1]}};
}

}  // namespace retcon::core
