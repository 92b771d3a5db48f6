#include "image/catalogue.hpp"

#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

// `size_list` writes a list's count, or reads it and makes room.
template <class Stream, class Listed, class SizeList>
void describe_catalogue(Stream& stream, Listed& catalogue, SizeList size_list) {
  size_list(catalogue.types, RETCON_MAX_ENTITY_TYPES);
  for (auto& type : catalogue.types) {
    stream.text(type.name, RETCON_MAX_NAME_BYTES);
    stream.number(type.slots);
    size_list(type.fields, RETCON_MAX_FIELDS);
    for (auto& field : type.fields) {
      stream.text(field.name, RETCON_MAX_NAME_BYTES);
      stream.number(field.scalar, field.count);
      stream.require(size_of(field.scalar) > 0);
    }
  }
  size_list(catalogue.regions, RETCON_MAX_REGIONS);
  for (auto& region : catalogue.regions) {
    stream.text(region.name, RETCON_MAX_NAME_BYTES);
    stream.number(region.size, region.digest_words, region.bytes_per_word);
    stream.require(region.size <= RETCON_MAX_STATE_BYTES);
  }
  stream.number(catalogue.desk_words, catalogue.players);
  stream.require(catalogue.players <= RETCON_MAX_CLIENTS);
}

}  // namespace

Catalogue::Catalogue(const Schema& schema, const History& history, bool served, Memory& memory)
    : types(memory.take<Type>(schema.types().size())),
      regions(memory.take<Region>(history.outlines().size())) {
  if (memory.failed()) {
    *this = {};
    return;
  }
  const EntityLayout& layout = *history.live().layout;
  desk_words = served ? 0 : layout.desk_words();
  players = layout.players();
  for (std::size_t i = 0; i < types.size(); ++i) {
    const Schema::Type& type = schema.types()[i];
    types[i] = {type.name, layout.types()[i].capacity, memory.take<Field>(type.fields.size())};
    std::ranges::transform(type.fields.first(types[i].fields.size()), types[i].fields.begin(),
                           [](const Schema::Field& field) {
                             return Field{field.name, field.codec.scalar(), field.codec.count()};
                           });
  }
  std::ranges::transform(history.outlines(), regions.begin(), [](const History::Outline& outline) {
    return Region{outline.name, outline.local ? 0 : outline.live.size(),
                  static_cast<std::uint32_t>(outline.digest_words),
                  static_cast<std::uint32_t>(outline.bytes_per_word)};
  });
  lay_out();
}

Catalogue::Catalogue(ByteReader& reader, Memory& memory) {
  describe_catalogue(reader, *this, [&]<class T>(std::span<T>& list, std::uint32_t limit) {
    std::uint32_t count = 0;
    reader.number(count);
    reader.require(count <= limit);
    if (reader.ok()) list = memory.take<T>(count);
  });
  reader.require(reader.ok() && lay_out());
}

void Catalogue::write(ByteWriter& writer) const {
  describe_catalogue(writer, *this, [&](const auto& list, std::uint32_t /*limit*/) {
    writer.number(list.size());
  });
}

bool Catalogue::lay_out() {
  std::uint64_t end = 0;
  for (Type& type : types) {
    std::uint64_t row_bytes = header_words * sizeof(std::uint64_t);
    for (Field& field : type.fields) {
      row_bytes = round_up(row_bytes, size_of(field.scalar));
      field.offset = static_cast<std::uint32_t>(row_bytes);
      row_bytes += std::uint64_t{size_of(field.scalar)} * field.count;
    }
    if (row_bytes > max_words * sizeof(std::uint64_t) || end > max_words) return false;
    type.row_words = static_cast<std::uint32_t>((row_bytes + 7) / 8);
    type.first_word = static_cast<std::size_t>(end);
    end += std::uint64_t{type.row_words} * type.slots;
  }
  first_desk_word = static_cast<std::size_t>(end);
  end += std::uint64_t{desk_words} * players;
  first_digest_word = static_cast<std::size_t>(end);
  for (Region& region : regions) {
    region.first_word = static_cast<std::size_t>(end);
    end += region.digest_words;
  }
  words = static_cast<std::size_t>(end + 2);
  return end + 2 <= max_words;
}

std::uint64_t Catalogue::region_bytes() const {
  std::uint64_t bytes = 0;
  for (const Region& region : regions) bytes += region.size;
  return bytes;
}

bool Catalogue::matches(const Catalogue& other) const {
  return words == other.words && first_digest_word == other.first_digest_word &&
         std::ranges::equal(types, other.types, {}, &Type::first_word, &Type::first_word);
}

}  // namespace retcon::core
