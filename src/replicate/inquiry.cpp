#include "replicate/inquiry.hpp"

#include "base/hash.hpp"

namespace retcon::core {
namespace {

constexpr std::int64_t part_words(int level) { return std::int64_t{1} << 4 * level; }
static_assert(Claim::max_evidence == part_words(1) &&
              Catalogue::max_words <= part_words(1 << Claim::level_bits));

// Returns how many parts the range has.
int probe(const Image& image, std::int64_t first, int level, Claim::Evidence& evidence) {
  const std::span words = image.words();
  int count = 0;
  for (; count < Claim::max_evidence && first < std::ssize(words); first += part_words(level)) {
    const auto index = static_cast<std::size_t>(first);
    const auto size = static_cast<std::size_t>(
        std::min<std::int64_t>(part_words(level), std::ssize(words) - first));
    evidence[count++] = level == 0 ? words[index] : hash_bytes(&words[index], 8 * size, 0);
  }
  return count;
}

}  // namespace

void Inquiry::begin(const Catalogue& catalogue) {
  while (part_words(level_ + 1) < static_cast<std::int64_t>(catalogue.words)) ++level_;
}

void Inquiry::compose(const Image* ours, Claim& claim) const {
  claim.first_word = first_;
  claim.level = level_;
  claim.evidence_count = ours != nullptr ? probe(*ours, first_, level_, claim.evidence) : 0;
}

std::optional<Inquiry::Finding> Inquiry::hear(const Image& ours, const Claim& claim) {
  if (claim.evidence_count == 0) return Finding{};
  if (claim.level > level_) return {};
  Claim::Evidence mine;
  const int count =
      std::min(probe(ours, claim.first_word, claim.level, mine), claim.evidence_count);
  const auto part =
      std::mismatch(mine.begin(), mine.begin() + count, claim.evidence.begin()).first -
      mine.begin();
  // At the last level, or where nothing differs, the other machine needs the same range from here.
  first_ = claim.first_word;
  level_ = claim.level;
  if (part == count) return Finding{};
  if (level_ == 0)
    return Finding{true, static_cast<std::size_t>(first_ + part), claim.evidence[part]};
  first_ += part * part_words(level_--);
  return {};
}

}  // namespace retcon::core
