#include "record/recorder.hpp"

#include <utility>

#include "record/script.hpp"

namespace retcon::core {
namespace {

ByteWriter take_writer(std::uint64_t bytes, Memory& memory) {
  return ByteWriter(memory.take<std::uint8_t>(bytes));
}

std::uint64_t heading_bytes(const Heading& heading, const Catalogue& catalogue) {
  ByteWriter counter;
  describe_heading(counter, heading);
  catalogue.write(counter);
  return counter.size();
}

}  // namespace

Recorder::Recorder(const Heading& heading, const Settings& settings, const Schema& schema,
                   const InputLayout& layout, History& history, EventQueue& events, Memory& memory)
    : schema_(schema),
      layout_(layout),
      history_(history),
      events_(events),
      catalogue_(schema, history, heading.mode == RETCON_MODE_SERVER, memory),
      image_(catalogue_, memory),
      key_frame_ticks_(
          can_have_key_frames(history, settings.opaque_capacity) ? settings.key_frame_ticks : 0),
      has_changes_(settings.has_changes),
      opaque_capacity_(settings.opaque_capacity),
      transcript_(
          take_writer(heading.mode == RETCON_MODE_SERVER
                          ? max_transcript_bytes(schema, heading.players, settings.shots_per_second,
                                                 settings.spool_bytes / 16)
                          : 0,
                      memory)),
      scripts_(take_writer(
          Chunk::full_bytes + max_script_bytes(layout, heading.players) + transcript_.capacity(),
          memory)),
      changes_(take_writer(
          has_changes_ ? Chunk::full_bytes + Image::max_change_bytes(catalogue_) : 0, memory)),
      key_frame_(take_writer(
          key_frame_ticks_ > 0 ? max_key_frame_bytes(catalogue_, settings.opaque_capacity) : 0,
          memory)),
      log_(take_writer(Chunk::full_bytes + LogEntry::max_bytes, memory)),
      largest_raw_bytes_(
          std::max<std::uint64_t>({scripts_.capacity(), changes_.capacity(), key_frame_.capacity(),
                                   log_.capacity(), heading_bytes(heading, catalogue_)})),
      press_(largest_raw_bytes_, memory),
      spool_(std::max(settings.spool_bytes,
                      2 * Press::max_packed_bytes(key_frame_.capacity()) +
                          Press::max_packed_bytes(scripts_.capacity() + changes_.capacity() +
                                                  log_.capacity()) +
                          1024),
             memory) {
  write_opening(heading, memory);
}

void Recorder::write_opening(const Heading& heading, Memory& memory) {
  ByteWriter raw = take_writer(heading_bytes(heading, catalogue_), memory);
  if (memory.failed()) return;
  describe_heading(raw, heading);
  catalogue_.write(raw);
  const Bytes packed = press_.pack(raw.written());
  Chunk chunk{Chunk::Kind::heading, 0, 0, static_cast<std::uint32_t>(raw.size())};
  chunk.seal(packed);
  opening_ = take_writer(preamble_bytes + sizeof chunk + packed.size(), memory);
  opening_.bytes(recording_magic.data(), recording_magic.size());
  opening_.raw(std::uint32_t{RETCON_RECORDING_VERSION});
  opening_.bytes(&chunk, sizeof chunk);
  opening_.bytes(packed.data(), packed.size());
}

void Recorder::add_tick(const retcon_step& step, bool is_live, bool is_last,
                        std::uint64_t confirmed_hash) {
  if (!transcript_.ok() && !is_broken_) {
    flush_ticks();
    lose(
        Message("one tick's hit tests need %zu bytes, and the recording has room for %zu: raise "
                "record_bytes",
                transcript_.size(), transcript_.capacity()));
    is_broken_ = true;
  }
  if (is_closed_ || is_broken_) return transcript_.clear();

  image_.take(schema_, history_, ++end_, is_live, is_last, has_changes_ ? &changes_ : nullptr);
  const std::size_t start = scripts_.begin_record();
  write_script(scripts_, layout_, step, image_.hash(), transcript_.written());
  scripts_.end_record(start);
  transcript_.clear();
  confirmed_hash_ = confirmed_hash;

  const bool has_key_frame = has_key_frame_at(end_) && !is_last;
  if (has_key_frame || end_ - first_ >= schema_.tick_rate() ||
      std::max(scripts_.size(), changes_.size()) >= Chunk::full_bytes)
    flush_ticks();
  if (has_key_frame) add_key_frame(is_live);
}

void Recorder::add_key_frame(bool is_live) {
  if (write_key_frame(key_frame_, image_, history_, end_, is_live, opaque_capacity_))
    spool(Chunk::Kind::key, end_, key_frame_);
}

void Recorder::go_on_from(Tick tick) {
  if (is_closed_ || is_broken_) return;
  if (end_ > 0) flush_ticks();
  if (spool_.end() > 0 || key_frame_ticks_ == 0) {
    lose(Message(key_frame_ticks_ == 0 ? "without key frames, a recording must start with its match"
                                       : "a recording cannot go on from another machine's state"));
    is_broken_ = true;
    return;
  }
  first_ = end_ = tick;
  image_.take(schema_, history_, tick, true, false);
  add_key_frame(true);
}

void Recorder::log(const LogEntry& entry) {
  if (is_closed_ || is_broken_) return;
  describe_log_entry(log_, entry);
  if (log_.size() >= Chunk::full_bytes) spool(Chunk::Kind::log, end_, log_);
}

void Recorder::flush_if_overdue(Micros now_us) {
  if (std::exchange(watched_first_, first_) != first_ || end_ == first_) watched_us_ = now_us;
  if (now_us - watched_us_ > second) flush_ticks();
}

void Recorder::flush_ticks() {
  if (end_ > first_) scripts_.raw(confirmed_hash_);
  spool(Chunk::Kind::changes, first_, changes_);
  spool(Chunk::Kind::ticks, first_, scripts_);
  spool(Chunk::Kind::log, end_, log_);
  first_ = end_;
}

void Recorder::spool(Chunk::Kind kind, Tick first, ByteWriter& raw) {
  if (raw.size() == 0) return;
  const Bytes packed = press_.pack(raw.written());
  Chunk chunk{kind, static_cast<std::uint32_t>(end_ - first), first,
              static_cast<std::uint32_t>(raw.size())};
  chunk.seal(packed);
  raw.clear();
  spool_.add(chunk, packed);
  const bool is_needed =
      stream_ == Stream::flowing || (stream_ == Stream::unasked && key_frame_ticks_ == 0);
  if (!is_needed || taken_ >= spool_.first()) return;
  lose(
      Message("the recording was not taken in time: take it after each update, or raise "
              "record_bytes"));
  stream_ = Stream::over;
}

void Recorder::lose(const Message& cause) {
  events_.raise({.kind = RETCON_EVENT_RECORDING_LOST, .tick = end_}, cause);
}

Chunk Recorder::last_chunk(retcon_phase phase) const {
  Chunk chunk{Chunk::Kind::end, static_cast<std::uint32_t>(phase), end_};
  chunk.seal({});
  return chunk;
}

void Recorder::close(retcon_phase phase) {
  flush_ticks();
  last_ = last_chunk(phase);
  is_closed_ = true;
}

const retcon_bytes* Recorder::next_bytes() {
  Bytes bytes;
  if (stream_ == Stream::unasked) {
    const std::optional start = spool_.start_for(0);
    if (!start) return nullptr;
    taken_ = *start;
    stream_ = Stream::flowing;
    bytes = opening_.written();
  } else if (stream_ == Stream::flowing && taken_ < spool_.end()) {
    bytes = spool_.run(taken_, spool_.end());
    taken_ += bytes.size();
  } else if (stream_ == Stream::flowing && is_closed_ && !is_broken_) {
    stream_ = Stream::over;
    bytes = {reinterpret_cast<const std::uint8_t*>(&last_), sizeof last_};
  } else {
    return nullptr;
  }
  given_ = {bytes.data(), bytes.size()};
  return &given_;
}

Message Recorder::write_clip(Tick from, bool is_bare, retcon_phase phase, ByteWriter& writer) {
  flush_ticks();
  const std::optional start = spool_.start_for(from);
  if (is_broken_ && from >= end_) return Message("the recording was lost before that tick");
  if (!start) {
    return Message(
        "no key frame is kept to start from: raise record_bytes, or lower key_frame_ticks");
  }
  writer.bytes(opening_.written().data(), opening_.size());
  for (Spool::Place place = *start; place < spool_.end(); place = spool_.after(place)) {
    const Chunk::Kind kind = spool_.chunk_at(place).kind;
    if (!is_bare || kind == Chunk::Kind::ticks || (kind == Chunk::Kind::key && place == *start))
      spool_.copy(place, spool_.after(place), writer);
  }
  const Chunk last = last_chunk(phase);
  if (!is_broken_) writer.bytes(&last, sizeof last);
  return {};
}

}  // namespace retcon::core
