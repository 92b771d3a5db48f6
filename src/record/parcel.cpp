#include "record/parcel.hpp"

namespace retcon::core {

void ParcelSender::pack(Bytes raw) {
  packed_ = press_.pack(raw);
  raw_bytes_ = std::ssize(raw);
  first_lacking_ = next_ = held_ = 0;
}

void ParcelSender::hear(const Errand& call) {
  if (call.piece < first_lacking_ || call.piece > std::ssize(packed_)) return;
  first_lacking_ = call.piece;
  held_ = call.held;
}

bool ParcelSender::write(Errand& errand) {
  const std::int64_t pieces = (std::ssize(packed_) + Errand::piece_bytes - 1) / Errand::piece_bytes;
  const std::int64_t end = std::min(pieces, first_lacking_ + Errand::window_pieces);
  if (first_lacking_ >= end) return false;
  next_ = std::max(next_, first_lacking_);
  while (next_ < end && (held_ >> (next_ - first_lacking_) & 1) != 0) ++next_;
  if (next_ >= end) next_ = first_lacking_;
  errand.is_piece = true;
  errand.piece = next_++;
  errand.raw_bytes = raw_bytes_;
  errand.packed_bytes = std::ssize(packed_);
  std::copy_n(packed_.data() + errand.piece * Errand::piece_bytes, errand.size(),
              errand.bytes.begin());
  return true;
}

bool ParcelReceiver::hear(const Errand& piece) {
  if (packed_bytes_ == 0 && piece.packed_bytes <= std::ssize(packed_)) {
    packed_bytes_ = piece.packed_bytes;
    raw_bytes_ = piece.raw_bytes;
  }
  const std::int64_t ahead = piece.piece - first_lacking_;
  if (piece.packed_bytes != packed_bytes_ || ahead < 0 || ahead >= Errand::window_pieces ||
      (held_ >> ahead & 1) != 0)
    return false;
  std::copy_n(piece.bytes.begin(), piece.size(),
              packed_.data() + piece.piece * Errand::piece_bytes);
  for (held_ |= 1U << ahead; (held_ & 1) != 0; held_ >>= 1) ++first_lacking_;
  return true;
}

void ParcelReceiver::write(Errand& call) const {
  call.is_piece = false;
  call.piece = first_lacking_;
  call.held = held_;
  call.has_all = has_all();
}

ByteReader ParcelReceiver::unpack(std::span<std::uint8_t> room) const {
  const std::span raw =
      room.first(static_cast<std::size_t>(std::min<std::int64_t>(raw_bytes_, std::ssize(room))));
  ByteReader reader(raw);
  reader.require(unpress_.unpack(packed_.first(static_cast<std::size_t>(packed_bytes_)), raw));
  return reader;
}

}  // namespace retcon::core
