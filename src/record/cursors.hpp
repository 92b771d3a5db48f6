// Readers of a reel at any tick. Each is quick for the tick after its last.
#pragma once

#include <optional>

#include "record/reel.hpp"

namespace retcon::core {

class ScriptCursor {
 public:
  ScriptCursor(const Reel& reel, Memory& memory)
      : track_(reel.track(Chunk::Kind::ticks)), tray_(reel, track_, memory) {}

  // For a tick that the reel has. It lasts until the next call, and is empty if it makes no sense.
  Bytes at(Tick tick);
  // The hash that the game was told of, if that was the last tick of a chunk.
  [[nodiscard]] std::uint64_t confirmed_hash() const;

 private:
  const Reel::Track& track_;
  Reel::Tray tray_;
  ByteReader reader_;
  Tick next_ = 0;
  Tick end_ = 0;  // of the open chunk
};

class ImageCursor {
 public:
  ImageCursor(const Reel& reel, const Catalogue& catalogue, Memory& memory);

  // Goes to that key frame. The result reads the regions and the opaque save that follow its image.
  ByteReader load(const Reel::Entry& key_frame);
  // For a state that a tick of the reel made. Null if the reel cannot tell.
  const Image* at(Tick tick);
  [[nodiscard]] const Image& image() const { return image_; }

 private:
  const Reel& reel_;
  Reel::Tray key_frames_;
  Reel::Tray changes_;
  Image image_;
  ByteReader reader_;
  Tick tick_ = never;  // of the image
  Tick end_ = 0;       // of the open chunk
};

}  // namespace retcon::core
