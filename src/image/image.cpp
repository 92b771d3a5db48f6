#include "image/image.hpp"

#include <utility>

#include "base/hash.hpp"
#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

// A sum of these can follow each change, and zeros need no visit.
std::uint64_t term_of(std::size_t index, std::uint64_t word) {
  const std::array<std::uint64_t, 2> both{index, word};
  return word != 0 ? hash_bytes(both.data(), sizeof both, 0) : 0;
}

}  // namespace

// For each word that changes: its distance from the last, a bit for each byte that changes, and the
// exclusive-or of those. A distance of 0 ends the list.
class Image::ChangeWriter {
 public:
  explicit ChangeWriter(ByteWriter* writer) : writer_(writer) {}
  ChangeWriter(const ChangeWriter&) = delete;
  ~ChangeWriter() {
    if (writer_ != nullptr) writer_->number(0U);
  }

  void add(std::size_t index, std::uint64_t change) {
    if (writer_ == nullptr) return;
    writer_->number(index + 1 - std::exchange(end_, index + 1));
    std::array<std::uint8_t, 9> bytes{};
    std::size_t size = 1;
    for (int i = 0; i < 8; ++i, change >>= 8) {
      if ((change & 0xFF) == 0) continue;
      bytes[0] |= static_cast<std::uint8_t>(1 << i);
      bytes[size++] = static_cast<std::uint8_t>(change);
    }
    writer_->bytes(bytes.data(), size);
  }

 private:
  ByteWriter* writer_;
  std::size_t end_ = 0;
};

Image::Image(const Catalogue& catalogue, Memory& memory, Source source)
    : catalogue_(catalogue), words_(memory.take<std::uint64_t>(catalogue.words)) {
  if (source == Source::changes) return;
  digests_ = memory.take<std::uint64_t>(catalogue.digest_words());
  used_ = memory.take<std::uint32_t>(catalogue.types.size());
  std::uint32_t widest = 0;
  for (const Catalogue::Type& type : catalogue.types) widest = std::max(widest, type.row_words);
  row_ = memory.take<std::uint64_t>(widest);
}

void Image::take(const Schema& schema, const History& history, Tick tick, bool is_live,
                 bool ends_match, ByteWriter* changes) {
  history.write_digests(tick, is_live, digests_.data());
  take(schema,
       {history.world(tick, is_live), digests_.data(), history.foreign_hash(tick, is_live),
        ends_match},
       changes);
}

void Image::take(const Schema& schema, const Specimen& state, ByteWriter* changes) {
  ChangeWriter writer(changes);
  for (std::uint32_t type = 0; type < catalogue_.types.size(); ++type) {
    const Catalogue::Type& listed = catalogue_.types[type];
    const Table table = state.world.table(type);
    const std::uint32_t end = std::max(std::exchange(used_[type], *table.used), *table.used);
    for (std::uint32_t slot = 0; slot < end; ++slot) {
      pack_row(listed, schema.types()[type], table, slot);
      set(listed.first_word + std::size_t{slot} * listed.row_words, row_.first(listed.row_words),
          writer);
    }
  }
  set(catalogue_.first_desk_word,
      {reinterpret_cast<const std::uint64_t*>(state.world.desk(0).data()),
       catalogue_.first_digest_word - catalogue_.first_desk_word},
      writer);
  set(catalogue_.first_digest_word, {state.digests, catalogue_.digest_words()}, writer);
  const std::array<std::uint64_t, 2> last{state.foreign_hash, state.ends_match ? 1U : 0U};
  set(catalogue_.foreign_word(), last, writer);
}

void Image::pack_row(const Catalogue::Type& listed, const Schema::Type& type, const Table& table,
                     std::uint32_t slot) const {
  std::fill_n(row_.begin(), listed.row_words, 0);
  if (slot >= *table.used) return;
  row_[0] = table.slots[slot].entity;
  row_[1] = control_word(table.slots[slot]);
  for (std::size_t i = 0; row_[0] != 0 && i < listed.fields.size(); ++i) {
    const FieldCodec& codec = type.fields[i].codec;
    std::byte* place = reinterpret_cast<std::byte*>(row_.data()) + listed.fields[i].offset;
    std::memcpy(place, table.at(slot) + codec.offset(), codec.size_bytes());
    unify_nans(codec.scalar(), place, codec.size_bytes());
  }
}

void Image::set(std::size_t first, std::span<const std::uint64_t> words, ChangeWriter& changes) {
  for (std::size_t index = first; const std::uint64_t word : words) {
    if (const std::uint64_t old = std::exchange(words_[index], word); old != word) {
      sum_ += term_of(index, word) - term_of(index, old);
      changes.add(index, old ^ word);
    }
    ++index;
  }
}

void Image::write_whole(ByteWriter& changes) const {
  ChangeWriter writer(&changes);
  for (std::size_t index = 0; index < words_.size(); ++index) {
    if (words_[index] != 0) writer.add(index, words_[index]);
  }
}

void Image::apply(ByteReader& changes) {
  for (std::size_t end = 0, distance = 0; changes.number(distance), distance > 0;) {
    changes.require(distance <= words_.size() - end);
    if (!changes.ok()) return;
    end += distance;
    std::uint8_t changed = 0;
    changes.raw(changed);
    for (const int place : IdSet(changed)) {
      std::uint8_t byte = 0;
      changes.raw(byte);
      words_[end - 1] ^= std::uint64_t{byte} << 8 * place;
    }
  }
}

void Image::clear() {
  std::ranges::fill(words_, 0);
  sum_ = 0;
}

void Image::restore(const Schema& schema, const World& world) const {
  for (std::uint32_t type = 0; type < catalogue_.types.size(); ++type) {
    const Catalogue::Type& listed = catalogue_.types[type];
    const Table table = world.table(type);
    *table.used = 0;
    for (std::uint32_t index = 0; index < listed.slots; ++index) {
      const std::uint64_t* row = &words_[listed.first_word + std::size_t{index} * listed.row_words];
      retcon_slot slot = slot_of(row[0], row[1]);
      if (type_of(slot.entity) != type || label_of(slot.entity) >= listed.slots) slot.entity = 0;
      if (slot.controller < 0 || slot.controller >= world.layout->players()) {
        slot.controller = RETCON_NO_PLAYER;
        slot.delegated = false;
      }
      if (std::exchange(table.slots[index], slot).entity != slot.entity)
        std::memset(table.at(index), 0, table.size);
      if (slot.entity != 0 || slot.generation != 0) table.use(index);
      for (std::size_t i = 0; slot.entity != 0 && i < listed.fields.size(); ++i) {
        schema.types()[type].fields[i].adopt(
            reinterpret_cast<const std::byte*>(row) + listed.fields[i].offset, table.at(index));
      }
    }
  }
  for (std::size_t i = 0; i < catalogue_.first_digest_word - catalogue_.first_desk_word; ++i) {
    const std::uint64_t word = words_[catalogue_.first_desk_word + i];
    world.desk(0).data()[i] = static_cast<std::int64_t>(std::min<std::uint64_t>(word, never));
  }
}

}  // namespace retcon::core
