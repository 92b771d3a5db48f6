#include "record/key_frame.hpp"

namespace retcon::core {

bool can_have_key_frames(const History& history, std::size_t opaque_capacity) {
  return (!history.has_opaque() || opaque_capacity > 0) &&
         std::ranges::none_of(history.outlines(), &History::Outline::local);
}

bool write_key_frame(ByteWriter& writer, const Image& image, History& history, Tick tick,
                     bool is_live, std::size_t opaque_capacity) {
  const retcon_save save = history.has_opaque() ? *history.opaque_save(tick) : retcon_save{};
  if (save.size > opaque_capacity) return false;
  image.write_whole(writer);
  for (std::size_t i = 0; i < history.outlines().size(); ++i) {
    std::uint8_t* place = writer.claim(history.outlines()[i].live.size());
    history.copy_region(i, tick, is_live, reinterpret_cast<std::byte*>(place));
  }
  writer.bytes(save.data, save.size);
  return true;
}

const retcon_save* read_key_frame(ByteReader& reader, const Image& image, const Schema& schema,
                                  History& history, Tick tick, std::size_t opaque_capacity) {
  const std::uint64_t region_bytes = image.catalogue().region_bytes();
  reader.require(
      can_have_key_frames(history, opaque_capacity) && reader.rest().size() >= region_bytes &&
      reader.rest().size() - region_bytes <= (history.has_opaque() ? opaque_capacity : 0));
  if (!reader.ok()) return nullptr;
  std::memset(history.live().block, 0, history.live().layout->block_bytes());
  image.restore(schema, history.live());
  for (const History::Outline& region : history.outlines())
    reader.bytes(region.live.data(), region.live.size());
  // Where the game saves, so it is aligned as the game expects.
  retcon_save* save = history.begin_opaque_save(tick);
  save->size = reader.rest().size();
  reader.bytes(save->data, save->size);
  return save;
}

}  // namespace retcon::core
