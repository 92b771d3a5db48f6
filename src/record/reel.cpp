#include "record/reel.hpp"

#include <cinttypes>
#include <utility>

namespace retcon::core {
namespace {

using Kind = Chunk::Kind;

Message check_preamble(Bytes file) {
  const Bytes start = file.first(std::min(file.size(), recording_magic.size()));
  if (file.empty()) return Message("the recording is empty");
  if (!std::equal(start.begin(), start.end(), recording_magic.begin()))
    return Message("this is not a Retcon recording, or its first bytes are damaged");
  std::uint32_t version = RETCON_RECORDING_VERSION;
  if (file.size() >= preamble_bytes) ByteReader(file.subspan(start.size())).raw(version);
  if (version == RETCON_RECORDING_VERSION) return {};
  if (version == 0) return Message("the recording is damaged: its format has no version");
  return Message("the recording is of a newer format, version %u, and this build reads up to %d",
                 version, RETCON_RECORDING_VERSION);
}

}  // namespace

const Reel::Entry* Reel::Track::at(Tick tick) const {
  const auto after = std::ranges::upper_bound(entries, tick, {},
                                              [](const Entry& entry) { return entry.chunk.first; });
  return after != entries.begin() ? &after[-1] : nullptr;
}

ByteReader Reel::Tray::open(const Entry& entry) {
  const std::span raw = raw_.first(entry.chunk.raw_bytes);
  if (held_ != &entry)
    held_ = reel_.unpress_.unpack({entry.packed, entry.chunk.packed_bytes}, raw) ? &entry : nullptr;
  ByteReader reader(raw);
  reader.require(held_ != nullptr);
  return reader;
}

Reel::Reel(Bytes file, Memory& memory) : unpress_(memory), fault_(check_preamble(file)) {
  if (!fault_.empty()) return;
  std::array<std::size_t, std::tuple_size_v<decltype(tracks_)>> counts{};
  const auto index_of = [](const Entry& entry) {
    return static_cast<std::size_t>(entry.chunk.kind) - 1;
  };
  walk(file, [&](const Entry& entry) { ++counts[index_of(entry)]; });
  if (fault_.empty() && counts[0] == 0)
    fault_ = Message("the recording is cut off before the end of its first block");
  if (!fault_.empty()) return;

  for (std::size_t i = 0; i < counts.size(); ++i)
    tracks_[i].entries = memory.take<Entry>(std::exchange(counts[i], 0));
  if (memory.failed()) return;
  walk(file, [&](const Entry& entry) {
    Track& track = tracks_[index_of(entry)];
    track.entries[counts[index_of(entry)]++] = entry;
    track.largest_raw_bytes = std::max<std::size_t>(track.largest_raw_bytes, entry.chunk.raw_bytes);
  });
  read_heading(memory);
  if (fault_.empty() && !memory.failed()) check_sizes();
}

// Stops without a fault where the file is cut off.
template <class Call>
void Reel::walk(Bytes file, Call call) {
  previous_ = {};
  first_ = end_ = 0;
  for (Bytes rest = file.subspan(std::min(file.size(), preamble_bytes)); !rest.empty();) {
    const auto damaged = [&](const char* cause) {
      fault_ =
          Message("the recording is damaged at byte %zu: %s", file.size() - rest.size(), cause);
    };
    // A crash may leave the end of a file as zeros, from anywhere in a block.
    const auto is_zero_from = [&](std::size_t offset) {
      return rest.back() == 0 &&
             std::ranges::all_of(rest.subspan(offset), [](std::uint8_t byte) { return byte == 0; });
    };
    if (previous_.kind == Kind::end) return damaged("there is more after its last block");
    Chunk chunk{};
    if (rest.size() < sizeof chunk) return;
    std::memcpy(&chunk, rest.data(), sizeof chunk);
    if (!chunk.is_sealed()) {
      // One zero at the end of a whole file is only chance.
      if (is_zero_from(sizeof chunk - (rest.size() > sizeof chunk ? 1 : sizeof chunk.checksum)))
        return;
      return damaged("a block's header fails its checksum");
    }
    if (chunk.packed_bytes > rest.size() - sizeof chunk) return;
    const Bytes packed = rest.subspan(sizeof chunk, chunk.packed_bytes);
    if (!chunk.seals(packed)) {
      if (is_zero_from(sizeof chunk + packed.size() - 1)) return;
      return damaged("a block fails its checksum");
    }
    if (chunk.raw_bytes / Chunk::max_ratio > chunk.packed_bytes)
      return damaged("a block claims more than it can hold");
    if (!follows(chunk)) return damaged("a block is missing or out of place");
    call(Entry{chunk, packed.data()});
    rest = rest.subspan(sizeof chunk + packed.size());
  }
}

bool Reel::follows(const Chunk& chunk) {
  const Chunk previous = std::exchange(previous_, chunk);
  if (chunk.first < 0 || chunk.first > RETCON_MAX_TICK) return false;
  if (previous.kind == Kind{}) return chunk.kind == Kind::heading;
  if (previous.kind == Kind::heading && chunk.kind == Kind::key) first_ = end_ = chunk.first;
  if (previous.kind == Kind::changes &&
      (chunk.kind != Kind::ticks || chunk.count != previous.count))
    return false;
  switch (chunk.kind) {
    case Kind::key:
      return chunk.first == end_ && chunk.first > 0 && previous.kind != Kind::key;
    case Kind::changes:
      return chunk.first == end_;
    case Kind::ticks:
      // Each has its size and its hash.
      return chunk.first == std::exchange(end_, chunk.end()) && chunk.count > 0 &&
             chunk.count <= chunk.raw_bytes / 8;
    case Kind::log:
      return true;
    case Kind::end:
      return chunk.first == end_ && chunk.count <= RETCON_PHASE_FAILED;
    default:
      return false;
  }
}

void Reel::read_heading(Memory& memory) {
  const Track& first = track(Kind::heading);
  ByteReader reader;
  reader.require(first.largest_raw_bytes <= Chunk::max_heading_bytes);
  if (reader.ok()) {
    Tray tray(*this, first, memory);
    if (memory.failed()) return;
    reader = tray.open(first.entries[0]);
  }
  describe_heading(reader, heading_);
  catalogue_ = Catalogue(reader, memory);
  if (!reader.ok()) fault_ = Message("the recording is damaged: its heading makes no sense");
}

void Reel::check_sizes() {
  const std::size_t changes = track(Kind::changes).entries.size();
  const auto fits = [&](Kind kind, std::uint64_t limit) {
    return track(kind).largest_raw_bytes <= limit;
  };
  if (!fits(Kind::key, max_key_frame_bytes(catalogue_, RETCON_MAX_STATE_BYTES)) ||
      !fits(Kind::changes, Chunk::full_bytes + Image::max_change_bytes(catalogue_)) ||
      !fits(Kind::ticks, Chunk::max_tick_bytes) || !fits(Kind::log, Chunk::max_log_bytes)) {
    fault_ = Message("the recording is damaged: a block is larger than the limit for its kind");
  } else if (changes > 0 && changes - (previous_.kind == Kind::changes ? 1 : 0) !=
                                track(Kind::ticks).entries.size()) {
    fault_ = Message("the recording is damaged: the changes of some ticks are missing");
  }
}

retcon_recording_info Reel::info() const {
  const bool is_whole = previous_.kind == Kind::end;
  return {.format_version = RETCON_RECORDING_VERSION,
          .game = heading_.game,
          .game_version = heading_.game_version,
          .game_settings = heading_.game_settings,
          .notes = heading_.notes,
          .mode = heading_.mode,
          .machine = heading_.machine,
          .players = heading_.players,
          .tick_rate = heading_.tick_rate,
          .start_tick = heading_.start_tick,
          .first_tick = heading_.start_tick + first_,
          .end_tick = heading_.start_tick + end_,
          .cut_off = !is_whole,
          .phase = is_whole ? static_cast<retcon_phase>(previous_.count) : RETCON_PHASE_RUNNING,
          .has_changes = has_changes(),
          .key_frames = std::ssize(track(Kind::key).entries)};
}

Message Reel::senseless(Tick tick) const {
  return Message("the recording is damaged: what it has for tick %" PRId64 " makes no sense",
                 heading_.start_tick + tick);
}

}  // namespace retcon::core
