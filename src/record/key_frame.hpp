// A whole state, as another process can load it: its image, the regions and the opaque save.
#pragma once

#include "image/image.hpp"

namespace retcon::core {

inline std::uint64_t max_key_frame_bytes(const Catalogue& catalogue,
                                         std::uint64_t opaque_capacity) {
  return Image::max_change_bytes(catalogue) + catalogue.region_bytes() + opaque_capacity;
}
// All the state must fit in one, and hold no pointers.
bool can_have_key_frames(const History& history, std::size_t opaque_capacity);

// `image` is of that state. Returns false for a save, in the game's own memory, that is larger
// than was declared.
bool write_key_frame(ByteWriter& writer, const Image& image, History& history, Tick tick,
                     bool is_live, std::size_t opaque_capacity);
// For a reader that `image` has just been read from. Makes that the live state, but for the save
// that it returns. If that is null, the state is as it was.
const retcon_save* read_key_frame(ByteReader& reader, const Image& image, const Schema& schema,
                                  History& history, Tick tick, std::size_t opaque_capacity);

}  // namespace retcon::core
