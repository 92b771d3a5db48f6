#pragma once

#include "wire/bits.hpp"

namespace retcon::core {

// Where the server has got to. Each of its packets starts with this.
struct Bulletin {
  static constexpr int near_bits = 12;

  bool started = false;
  bool is_near = false;       // the client knows `snapshot` to within half of `near_bits`
  std::int64_t snapshot = 0;  // which the packet's blocks are of, if it has any
  Tick tick = 0;              // the server's next
  bool over = false;          // there will be no other
  bool complete = false;      // and this client has all that it will be sent
};

inline void write_bulletin(BitWriter& writer, const Bulletin& bulletin, int every_ticks) {
  // The usual one in one piece: started, near, the snapshot, not over, and a gamma of 0.
  if (bulletin.is_near && !bulletin.over && bulletin.tick == bulletin.snapshot * every_ticks) {
    constexpr int bits = Bulletin::near_bits;
    return writer.write(0b11 | (bulletin.snapshot & low_bits(bits)) << 2 | 0b10 << (2 + bits),
                        bits + 4);
  }
  writer.flag(bulletin.started);
  if (!bulletin.started) return;
  writer.flag(bulletin.is_near);
  if (bulletin.is_near) {
    writer.field(bulletin.snapshot, Bulletin::near_bits);
  } else {
    writer.number(bulletin.snapshot);
  }
  writer.flag(bulletin.over);
  if (bulletin.over) {
    writer.number(bulletin.tick);
    writer.flag(bulletin.complete);
  } else {
    writer.write_gamma(bulletin.tick - bulletin.snapshot * every_ticks);
  }
}

inline Bulletin read_bulletin(BitReader& reader, std::int64_t known_snapshot, int every_ticks) {
  Bulletin bulletin;
  reader.flag(bulletin.started);
  if (!bulletin.started) return bulletin;
  reader.flag(bulletin.is_near);
  bulletin.snapshot = bulletin.is_near ? widen_around(reader.read(Bulletin::near_bits),
                                                      Bulletin::near_bits, known_snapshot)
                                       : static_cast<std::int64_t>(reader.read_number());
  reader.require(bulletin.snapshot >= 0 && bulletin.snapshot <= RETCON_MAX_TICK / every_ticks);
  if (!reader.ok()) return {};
  reader.flag(bulletin.over);
  if (bulletin.over) {
    reader.number(bulletin.tick);
    reader.flag(bulletin.complete);
  } else {
    bulletin.tick = bulletin.snapshot * every_ticks + reader.read_gamma();
  }
  reader.require(bulletin.tick <= RETCON_MAX_TICK);
  return bulletin;
}

}  // namespace retcon::core
