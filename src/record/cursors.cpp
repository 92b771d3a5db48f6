#include "record/cursors.hpp"

namespace retcon::core {

Bytes ScriptCursor::at(Tick tick) {
  if (tick < next_ || tick >= end_) {
    const Reel::Entry& entry = *track_.at(tick);
    reader_ = tray_.open(entry);
    next_ = entry.chunk.first;
    end_ = entry.chunk.end();
  }
  Bytes script;
  for (; next_ <= tick; ++next_) script = reader_.record();
  return script;
}

std::uint64_t ScriptCursor::confirmed_hash() const {
  std::uint64_t hash = 0;
  ByteReader(reader_).raw(hash);
  return hash;
}

ImageCursor::ImageCursor(const Reel& reel, const Catalogue& catalogue, Memory& memory)
    : reel_(reel),
      key_frames_(reel, reel.track(Chunk::Kind::key), memory),
      changes_(reel, reel.track(Chunk::Kind::changes), memory),
      image_(catalogue, memory, Image::Source::changes) {}

ByteReader ImageCursor::load(const Reel::Entry& key_frame) {
  ByteReader reader = key_frames_.open(key_frame);
  image_.clear();
  image_.apply(reader);
  tick_ = end_ = reader.ok() ? key_frame.chunk.first : never;
  return reader;
}

const Image* ImageCursor::at(Tick tick) {
  if (!reel_.has_changes()) return nullptr;
  const Reel::Entry* key_frame = reel_.track(Chunk::Kind::key).at(tick);
  if (key_frame != nullptr && (tick < tick_ || key_frame->chunk.first > tick_ + 1)) {
    if (!load(*key_frame).ok()) return nullptr;
  } else if (tick < tick_) {
    image_.clear();
    tick_ = end_ = 0;
  }
  for (; tick_ < tick; ++tick_) {
    if (tick_ == end_) {
      const Reel::Entry& entry = *reel_.track(Chunk::Kind::changes).at(tick_);
      reader_ = changes_.open(entry);
      end_ = entry.chunk.end();
    }
    image_.apply(reader_);
  }
  return reader_.ok() ? &image_ : nullptr;
}

}  // namespace retcon::core
