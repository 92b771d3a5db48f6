#include "image/difference.hpp"

#include <cinttypes>
#include <cstdio>

#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

// Both sides' values of one word.
struct Clash {
  [[nodiscard]] std::uint32_t first_byte() const { return std::countr_zero(ours ^ theirs) / 8; }

  std::uint64_t ours;
  std::uint64_t theirs;
};

template <std::size_t size>
void set_text(char (&text)[size], const char* value) {  // NOLINT(modernize-avoid-c-arrays)
  std::snprintf(text, size, "%.*s", static_cast<int>(size - 1), value);
}

template <class Show>
void show_both(retcon_difference& difference, Clash clash, Show show) {
  set_text(difference.ours, show(clash.ours).c_str());
  set_text(difference.theirs, show(clash.theirs).c_str());
}

Message show_scalar(retcon_scalar scalar, std::uint64_t low_bytes) {
  Message text;
  with_scalar(scalar, [&]<class T>(T value) {
    std::memcpy(&value, &low_bytes, sizeof value);
    if constexpr (std::is_floating_point_v<T>) {
      text = Message("%.*g", std::numeric_limits<T>::max_digits10, static_cast<double>(value));
    } else if constexpr (std::is_signed_v<T>) {
      text = Message("%" PRId64, static_cast<std::int64_t>(value));
    } else {
      text = Message("%" PRIu64, static_cast<std::uint64_t>(value));
    }
  });
  return text;
}

Message show_hash(std::uint64_t word) { return Message("%016" PRIx64, word); }

// These fill in the difference, and return what differs.

Message name_slot(retcon_difference& difference, std::uint32_t slot, bool is_of_entity,
                  Clash clash) {
  difference.kind = RETCON_DIFFERS_IN_ENTITY;
  if (is_of_entity && clash.ours == 0) difference.entity = clash.theirs;
  show_both(difference, clash, [=](std::uint64_t word) {
    if (is_of_entity) return word != 0 ? Message("entity %#" PRIx64, word) : Message("free");
    const retcon_slot held = slot_of(0, word);
    if ((clash.ours ^ clash.theirs) >> 32 != 0) return Message("in its use %u", held.generation);
    if (((clash.ours ^ clash.theirs) & low_bits(24)) == 0)
      return Message("handed over %d times", held.handovers);
    if (held.controller < 0) return Message("nobody's");
    return Message(held.delegated ? "delegated to player %d" : "player %d's", held.controller);
  });
  return Message("slot %u of %s", slot, difference.entity_type);
}

Message name_in_row(retcon_difference& difference, const Catalogue::Type& type, const Image& ours,
                    std::size_t index, Clash clash) {
  const auto slot = static_cast<std::uint32_t>((index - type.first_word) / type.row_words);
  const auto word = static_cast<std::uint32_t>((index - type.first_word) % type.row_words);
  difference.entity = ours.words()[index - word];
  set_text(difference.entity_type, type.name);
  const std::uint32_t byte = 8 * word + clash.first_byte();
  const auto after = std::ranges::upper_bound(type.fields, byte, {}, &Catalogue::Field::offset);
  if (after == type.fields.begin()) return name_slot(difference, slot, word == 0, clash);

  const Catalogue::Field& field = after[-1];
  difference.kind = RETCON_DIFFERS_IN_FIELD;
  set_text(difference.field, field.name);
  difference.index = (byte - field.offset) / size_of(field.scalar);
  const std::uint32_t shift = (field.offset + difference.index * size_of(field.scalar)) % 8 * 8;
  show_both(difference, clash,
            [&](std::uint64_t value) { return show_scalar(field.scalar, value >> shift); });
  const Message element = field.count > 1 ? Message("[%u]", difference.index) : Message();
  return Message("field '%s'%s of %s %#" PRIx64, field.name, element.c_str(), type.name,
                 difference.entity);
}

Message name_in_region(retcon_difference& difference, const Catalogue::Region& region,
                       std::size_t index, Clash clash) {
  difference.kind = RETCON_DIFFERS_IN_REGION;
  set_text(difference.field, region.name);
  const std::uint64_t first = std::uint64_t{index - region.first_word} * region.bytes_per_word;
  if (region.bytes_per_word != sizeof(std::uint64_t)) {
    difference.first_byte = first;
    difference.end_byte = std::min(first + region.bytes_per_word, region.size);
    show_both(difference, clash, show_hash);
    return Message("the hash of bytes %" PRIu64 " to %" PRIu64 " of region '%s'", first,
                   difference.end_byte - 1, region.name);
  }
  difference.first_byte = first + clash.first_byte();
  difference.end_byte = difference.first_byte + 1;
  show_both(difference, clash, [&](std::uint64_t value) {
    return Message("0x%02x", static_cast<unsigned>(value >> 8 * clash.first_byte() & 0xFF));
  });
  return Message("byte %" PRIu64 " of region '%s'", difference.first_byte, region.name);
}

Message name_word(retcon_difference& difference, const Image& ours, std::size_t index,
                  Clash clash) {
  const Catalogue& catalogue = ours.catalogue();
  if (index < catalogue.first_desk_word) {
    const auto after =
        std::ranges::upper_bound(catalogue.types, index, {}, &Catalogue::Type::first_word);
    return name_in_row(difference, after[-1], ours, index, clash);
  }
  if (index < catalogue.first_digest_word) {
    difference.kind = RETCON_DIFFERS_IN_REQUESTS;
    const auto word = static_cast<std::uint32_t>(index - catalogue.first_desk_word);
    difference.index = word % catalogue.desk_words;
    show_both(difference, clash, [](std::uint64_t value) { return Message("%" PRIu64, value); });
    const std::uint32_t player = word / catalogue.desk_words;
    return difference.index + 1 == catalogue.desk_words
               ? Message("the count of player %u's requests", player)
               : Message("the end of player %u's cooldown for request type %u", player,
                         difference.index);
  }
  if (index < catalogue.foreign_word()) {
    const auto after =
        std::ranges::upper_bound(catalogue.regions, index, {}, &Catalogue::Region::first_word);
    return name_in_region(difference, after[-1], index, clash);
  }
  if (index == catalogue.foreign_word()) {
    difference.kind = RETCON_DIFFERS_IN_HASH;
    show_both(difference, clash, show_hash);
    return Message("the hash of the game's own state");
  }
  difference.kind = RETCON_DIFFERS_IN_ENDING;
  show_both(difference, clash,
            [](std::uint64_t ends) { return Message(ends != 0 ? "over" : "going on"); });
  return Message("the match");
}

}  // namespace

retcon_difference name_difference(const Sides& sides, const Image& ours, std::size_t index,
                                  std::uint64_t their_word) {
  retcon_difference difference{sizeof difference, 0, sides.tick};
  const Message subject = name_word(difference, ours, index, {ours.words()[index], their_word});
  Message("after the step of tick %" PRId64 ", %s is %s %s and %s %s", sides.tick, subject.c_str(),
          difference.ours, sides.ours, difference.theirs, sides.theirs)
      .copy_to(difference.message);
  return difference;
}

retcon_difference first_difference(const Sides& sides, const Image& ours, const Image& theirs) {
  const auto [our, their] = std::ranges::mismatch(ours.words(), theirs.words());
  if (our == ours.words().end()) return unnamed_difference(sides);
  return name_difference(sides, ours, our - ours.words().begin(), *their);
}

retcon_difference unnamed_difference(const Sides& sides) {
  retcon_difference difference{sizeof difference, RETCON_DIFFERS_SOMEWHERE, sides.tick};
  Message("the step of tick %" PRId64 " gave one state %s and another %s", sides.tick, sides.ours,
          sides.theirs)
      .copy_to(difference.message);
  return difference;
}

retcon_difference untold_difference(retcon_tick tick, const char* region,
                                    const History::Untold& untold) {
  retcon_difference difference{.struct_size = sizeof difference,
                               .kind = RETCON_DIFFERS_UNTOLD,
                               .tick = tick,
                               .first_byte = untold.first_byte,
                               .end_byte = untold.end_byte};
  set_text(difference.field, region);
  Message("the step of tick %" PRId64 " changed region '%s' within bytes %" PRIu64 " to %" PRIu64
          ", and did not say so",
          tick, region, difference.first_byte, difference.end_byte - 1)
      .copy_to(difference.message);
  return difference;
}

}  // namespace retcon::core
