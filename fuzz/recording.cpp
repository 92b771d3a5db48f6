// Recordings. A script edits the blocks of an honest one, which are packed again with checksums
// that hold. The result is opened, read, compared, played and sought in.
#include <algorithm>
#include <cmath>

#include "../tests/recording/blocks.hpp"
#include "edits.hpp"
#include "rehearsal.hpp"

namespace retcon::fuzz {
namespace {

using test::Block;
using test::File;

struct Original {
  Mode mode;
  File file;
  std::vector<Block> blocks;
};

void edit_file(File& file, Script& script) {
  Octets bytes(file.size());
  std::ranges::copy(file, reinterpret_cast<std::byte*>(bytes.data()));
  edit_bytes(bytes, script);
  const std::span edited = std::as_bytes(std::span(bytes));
  file = File(edited.begin(), edited.end());
}

void edit_block(std::vector<Block>& blocks, std::size_t index, Script& script) {
  Block& block = blocks[index];
  const int move = pick(script, 16);
  if (move == 1) block.header.kind = pick(script, 8);
  if (move == 2) block.header.count = static_cast<std::uint32_t>(edgy_number(script));
  if (move == 3) block.header.first = static_cast<std::int64_t>(edgy_number(script));
  if (move == 4) block.header.raw_bytes = static_cast<std::uint32_t>(edgy_number(script));
  if (move == 5) std::swap(block, blocks[pick(script, blocks.size())]);
  if (move >= 1 && move <= 5) return;
  if (move == 6) {
    block.raw = blocks[pick(script, blocks.size())].raw;
  } else {
    edit_file(block.raw, script);
  }
  block.header.raw_bytes = static_cast<std::uint32_t>(block.raw.size());
}

// Through the C API, which takes an allocator.
class Opened {
 public:
  explicit Opened(const File& file) {
    const retcon_allocator allocator = memory_.allocator();
    retcon_recording_open(file.data(), file.size(), &allocator, &handle, nullptr);
  }
  ~Opened() { retcon_recording_close(handle); }

  retcon_recording* handle = nullptr;

 private:
  Memory memory_;
};

void read_file(const File& file, const File& honest_file) {
  const Opened opened(file);
  if (opened.handle == nullptr) return;
  retcon_recording_info info{.struct_size = sizeof info};
  retcon_recording_describe(opened.handle, &info);
  require(std::strlen(info.game) <= RETCON_MAX_NAME_BYTES &&
              std::strlen(info.notes) <= RETCON_MAX_NOTES_BYTES && info.first_tick <= info.end_tick,
          "a recording's description is within its limits");
  const auto check_figure = [](void* /*context*/, const retcon_figure* figure) {
    require(std::max(std::strlen(figure->entity_type), std::strlen(figure->field)) <=
                RETCON_MAX_NAME_BYTES,
            "a figure's names have their ends");
  };
  const auto check_event = [](void* /*context*/, const retcon_event* event) {
    require(std::strlen(event->message) < sizeof event->message, "a logged event has its end");
  };
  retcon_recording_read_log(opened.handle, nullptr, check_figure, check_event, nullptr);
  const Opened honest(honest_file);
  retcon_difference difference{.struct_size = sizeof difference};
  retcon_recording_compare(opened.handle, honest.handle, &difference, nullptr);
  retcon_recording_compare(honest.handle, opened.handle, &difference, nullptr);
}

// Returns whether it could be played.
bool play_file(const File& file, Mode mode, Tick from, int manner) {
  const Result<Recording> recording = Recording::open(file);
  if (!recording) return false;
  Memory memory;
  Outside outside;
  Result<Match> match = Match::play(make_game(mode, outside), *recording,
                                    {.allocator = memory.allocator(),
                                     .max_steps_per_update = 16,
                                     .max_rollback_ticks = manner % 8 == 1 ? 2 : 0,
                                     .rollback_every_ticks = 8});
  memory.close();
  if (!match) return false;
  std::ignore = match->seek(from);
  std::ignore = match->set_speed(manner % 8 == 2 ? 1.5 : INFINITY);
  if (manner % 8 == 3) std::ignore = match->set_viewer(0, 50);
  for (int frame = 0; frame < 4; ++frame) {
    if (frame == 2 && manner % 8 == 4) std::ignore = match->seek_by(-manner / 8);
    require(match->update(time_of(frame)).has_value(), "a playback's update succeeds");
    observe(*match, outside);
  }
  return true;
}

void damage_recording(const std::vector<Original>& originals, Script& script) {
  const Original& original = originals[pick(script, originals.size())];
  std::vector<Block> blocks = original.blocks;
  const std::size_t index = pick(script, blocks.size());
  const Tick from = 1000 + blocks[index].header.first;
  const int manner = pick(script, 256);
  for (int left = 8; left > 0 && script.remaining_bytes() > 0; --left) {
    edit_block(blocks, (index + pick(script, 4) / 3) % blocks.size(), script);
    if (manner % 8 == 5) break;
  }
  File file = test::forged(original.file, blocks);
  if (manner % 8 == 5) edit_file(file, script);
  file.shrink_to_fit();
  read_file(file, manner % 8 == 6 ? originals[manner / 8 % originals.size()].file : original.file);
  play_file(file, original.mode, from, manner);
}

}  // namespace

Target recording_target() {
  std::vector<Original> originals;
  std::vector<Octets> seeds;
  for (const Mode mode : {Mode::peers, Mode::server}) {
    for (const auto& machine : rehearse({mode})) {
      const File& file = machine->recording;
      if (file.empty()) continue;
      require(play_file(file, mode, 0, 0), "an honest recording plays");
      const std::vector blocks = test::blocks_of(file);
      for (std::size_t index = 0; index < blocks.size(); ++index)
        seeds.push_back(test::Bits().put(index, 8).put(index, 8).put(originals.size(), 8).bytes);
      originals.push_back({mode, file, blocks});
    }
  }
  return {[originals](Script& script) { damage_recording(originals, script); }, seeds};
}

}  // namespace retcon::fuzz
