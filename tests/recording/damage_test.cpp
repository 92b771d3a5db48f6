// Files that are cut off, damaged, forged, or not ours.
#include <cstdlib>
#include <cstring>

#include "blocks.hpp"
#include "studio.hpp"

namespace retcon::test {
namespace {

File short_recording(Mode mode, const Variant& variant = {}) {
  Studio studio(recorded_match(mode, 70), variant);
  studio.scenario.options.key_frame_ticks = 30;
  studio.run();
  return studio.files[mode == Mode::server ? server : 0];
}

std::string refusal_of(const File& file) {
  const Result<Recording> recording = Recording::open(file);
  if (recording) return "";
  EXPECT_EQ(recording.error().status, RETCON_BAD_RECORDING);
  return recording.error().message;
}

TEST(Damage, AFileThatIsCutOffOpensUpToItsLastWholeBlock) {
  const File whole = short_recording(Mode::peers);
  const std::vector blocks = blocks_of(whole);
  for (std::size_t size = 1; size < whole.size(); size += size % 3 + 1) {
    File file(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(size));
    if (size < blocks[0].end) {
      ASSERT_THAT(refusal_of(file), HasSubstr("cut off")) << size;
      continue;
    }
    Tick end = 1000;
    for (const Block& block : blocks)
      end += block.header.kind == 4 && block.end <= size ? block.header.count : 0;
    ASSERT_TRUE(opened(file).info().cut_off);
    ASSERT_EQ(opened(file).info().end_tick, end);
    if (size % 50 > 2) continue;
    file.resize(whole.size() + 4096);
    EXPECT_GE(opened(file).info().end_tick, end) << "with zeros after " << size;
    Theatre theatre(file);
    theatre.play_to_end();
    EXPECT_EQ(theatre.match->phase(), Phase::finished);
    EXPECT_TRUE(theatre.differences.empty());
  }
  EXPECT_FALSE(opened(whole).info().cut_off);
}

TEST(Damage, AFileMayTurnToZerosAnywhere) {
  const File whole = short_recording(Mode::peers);
  const std::vector blocks = blocks_of(whole);
  for (std::size_t kept = blocks[1].end; kept < blocks[2].end; ++kept) {
    for (const std::size_t size : {blocks[2].end, whole.size()}) {
      File file(whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(kept));
      file.resize(size);
      ASSERT_EQ(refusal_of(file), "") << kept;
    }
  }
}

TEST(Damage, AnyFlippedBitIsRefused) {
  const File whole = short_recording(Mode::peers);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    File file = whole;
    file[at] ^= std::byte{1} << at % 8;
    ASSERT_THAT(refusal_of(file),
                HasSubstr(at >= 8 && at < preamble_bytes && at != 8 ? "newer format" : "damaged"))
        << at;
  }
}

TEST(Damage, EachRefusalNamesItsCause) {
  const File whole = short_recording(Mode::peers);
  EXPECT_THAT(refusal_of({}), HasSubstr("empty"));
  EXPECT_THAT(refusal_of(File(100, std::byte{'x'})), HasSubstr("not a Retcon recording"));
  File file = whole;
  file[8] = std::byte{2};
  EXPECT_THAT(refusal_of(file), HasSubstr("newer format, version 2"));
  file = whole;
  file.insert(file.end(), whole.begin(), whole.end());
  EXPECT_THAT(refusal_of(file), HasSubstr("more after its last block"));

  std::vector blocks = blocks_of(whole);
  EXPECT_EQ(refusal_of(forged(whole, blocks)), "");
  blocks[2].header.raw_bytes = 1 << 30;
  EXPECT_THAT(refusal_of(forged(whole, blocks)), HasSubstr("claims more than it can hold"));
  blocks.erase(blocks.begin() + 1, blocks.begin() + 3);
  EXPECT_THAT(refusal_of(forged(whole, blocks)), HasSubstr("missing or out of place"));

  EXPECT_THAT(Theatre(whole, {.version = 3}).match.error().message,
              HasSubstr("version 0 of the game, and this one of version 3"));
  EXPECT_THAT(Theatre(whole, {.pebbles = 9}).match.error().message, HasSubstr("other entities"));
  EXPECT_THAT(Match::play(Game<Stick>("chess"), opened(whole)).error().message,
              HasSubstr("of another game, 'rovers'"));
  EXPECT_THAT(Theatre(whole, {}, {.max_rollback_ticks = -1}).match.error().message,
              HasSubstr("max_rollback_ticks"));
}

TEST(Damage, AFileThatLacksItsLastTicksDoesNotPassForWhole) {
  const File whole = short_recording(Mode::peers);
  std::vector blocks = blocks_of(whole);
  // All from the last key frame on, but for the block that ends the file.
  std::erase_if(blocks, [last = blocks.back().header.kind](const Block& block) {
    return block.header.first >= 60 && block.header.kind != last;
  });
  EXPECT_THAT(refusal_of(forged(whole, blocks)), HasSubstr("missing or out of place"));
}

// The sanitizers are the judge of this, as the game may be given anything that is in range.
TEST(Damage, ForgedBlocksAreSafeToReadAndPlay) {
  std::map<Phase, int> endings;
  for (const Mode mode : {Mode::peers, Mode::server}) {
    const Variant variant{.region_bytes = mode == Mode::peers ? 64U : 0U,
                          .opaque = mode == Mode::peers,
                          .fault = [](World&, Step<Stick>& step, Outside&) {
                            const Stick input = step.input(0);
                            EXPECT_LE(std::abs(input.x), 3);
                          }};
    const File whole = short_recording(mode, variant);
    Recording honest = opened(whole);
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      Random random(seed);
      std::vector blocks = blocks_of(whole);
      Block& block = blocks[random.next() % (blocks.size() - 1)];
      for (std::uint64_t flips = 1 + seed % 4; flips > 0; --flips)
        block.raw[random.next() % block.raw.size()] = static_cast<std::byte>(random.next());
      const File file = forged(whole, blocks);
      Result<Recording> recording = Recording::open(file);
      if (!recording) continue;
      std::ignore = recording->read_log(
          [](const Figure& figure) { EXPECT_LT(std::strlen(figure.field), 64); });
      std::ignore = recording->compare(honest);
      Theatre theatre(file, variant);
      if (!theatre.match) continue;
      theatre.seek(1030 + 30 * static_cast<Tick>(seed % 3 - 1));
      std::ignore = theatre.match->view();
      theatre.play_to_end();
      EXPECT_FALSE(theatre.match->stats().seeking);
      ++endings[theatre.match->phase()];
    }
  }
  EXPECT_GT(endings[Phase::finished], 100);
  EXPECT_GT(endings[Phase::failed], 5);
}

TEST(Damage, MemoryThatRunsOutAnywhereIsReportedAndGivenBack) {
  struct Ration {
    int left;
    int held = 0;
  };
  const auto allocator_of = [](Ration& ration) {
    return retcon_allocator{&ration,
                            [](void* context, std::size_t size) -> void* {
                              auto& counts = *static_cast<Ration*>(context);
                              if (counts.left-- <= 0) return nullptr;
                              ++counts.held;
                              return std::malloc(size);
                            },
                            [](void* context, void* data, std::size_t) {
                              --static_cast<Ration*>(context)->held;
                              std::free(data);
                            }};
  };
  const Variant variant{.region_bytes = 64};
  const Recording recording = opened(short_recording(Mode::peers, variant));
  Outside outside;
  const Game<Stick> game = rover_game(variant, outside);
  for (const bool plays : {true, false}) {
    for (int allowed = 0;; ++allowed) {
      Ration ration{allowed};
      Options options = recorded_match(Mode::peers).options;
      options.allocator = allocator_of(ration);
      const Result<Match> match =
          plays ? Match::play(game, recording, {.allocator = options.allocator})
                : Match::create(game, options);
      if (match) break;
      ASSERT_EQ(match.error().status, RETCON_OUT_OF_MEMORY) << match.error().message;
      ASSERT_EQ(ration.held, 0);
    }
  }
}

}  // namespace
}  // namespace retcon::test
