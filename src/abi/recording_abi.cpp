#include <cinttypes>
#include <new>

#include "abi/handles.hpp"
#include "base/sized_struct.hpp"
#include "match/rerun.hpp"
#include "record/review.hpp"
#include "retcon/recording.h"
#include "schema/check_game.hpp"

struct retcon_recording {  // NOLINT(readability-identifier-naming): the C API names it
  const retcon::core::Reel& reel;
  retcon_allocator allocator;
  retcon::core::Memory memory;
};

namespace retcon::core {
namespace {

retcon_status out_of_memory(const Memory& memory, retcon_error* error) {
  return fail(error, RETCON_OUT_OF_MEMORY,
              Message("out of memory: the recording needs at least %" PRIu64 " bytes",
                      memory.requested_bytes()));
}

// Gives the memory back, and says how the work that took it went.
retcon_status release_after(Memory& memory, const Message& fault, retcon_error* error) {
  memory.release_all();
  if (memory.failed()) return out_of_memory(memory, error);
  return fault.empty() ? RETCON_OK : fail(error, RETCON_BAD_RECORDING, fault);
}

retcon_status open_reel(const void* data, std::size_t size, const retcon_allocator& allocator,
                        Memory& memory, const Reel*& reel, retcon_error* error) {
  if (data == nullptr && size > 0) return invalid(error, "the recording's data is NULL");
  if ((allocator.allocate == nullptr) != (allocator.deallocate == nullptr))
    return invalid(error, "an allocator needs both allocate and deallocate");
  void* place = memory.take_bytes(sizeof(Reel));
  if (place == nullptr) return out_of_memory(memory, error);
  reel = new (place) Reel({static_cast<const std::uint8_t*>(data), size}, memory);
  const Message fault = reel->fault();
  return fault.empty() && !memory.failed() ? RETCON_OK : release_after(memory, fault, error);
}

Message check_playback(const retcon_playback_options& options) {
  return check_ranges(
      {{"max_steps_per_update", options.max_steps_per_update, 0, 1 << 20},
       {"max_rollback_ticks", options.max_rollback_ticks, 0, RETCON_MAX_PREDICTION_TICKS},
       {"min_rollback_ticks", options.min_rollback_ticks, 0, options.max_rollback_ticks},
       {"rollback_every_ticks", options.rollback_every_ticks, 0, INT32_MAX}});
}

retcon_status check_game_of(const Reel& reel, const retcon_game& game, const Setting& setting,
                            retcon_error* error) {
  Heading ours = reel.heading();
  ours.game = game.name != nullptr ? game.name : ours.game;
  // Another game may well be invalid in this one's mode, and that is not the cause to give.
  const Message fault = check_game(game, setting);
  if (fault.empty()) {
    ours.game_version = game.version;
    ours.game_settings = game.settings;
    ours.fingerprint = fingerprint_of(game, setting);
  }
  if (const Message other = compare_games(reel.heading(), "the recording", ours, "this one");
      !other.empty())
    return fail(error, RETCON_BAD_RECORDING, other);
  return fault.empty() ? RETCON_OK : fail(error, RETCON_INVALID_GAME, fault);
}

template <class Call>
retcon_status steer_playback(retcon_match* match, retcon_error* error, Call call) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  if (!unwrap(match).config().plays_back())
    return fail(error, RETCON_NOT_ALLOWED, Message("this match is no playback"));
  if (unwrap(match).is_updating())
    return fail(error, RETCON_OUT_OF_ORDER, Message("the playback is in the middle of an update"));
  return call(static_cast<Rerun&>(unwrap(match)));
}

}  // namespace
}  // namespace retcon::core

namespace core = retcon::core;

const retcon_bytes* retcon_match_next_recorded(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return core::unwrap(match).next_recorded();
}

retcon_status retcon_match_clip(retcon_match* match, retcon_tick from, uint32_t flags, void* data,
                                size_t capacity, size_t* size, retcon_error* error) {
  if (match == nullptr || size == nullptr) return core::invalid(error, "the match or size is NULL");
  *size = 0;
  if (flags > RETCON_CLIP_BARE) return core::invalid(error, "the clip has an unknown flag");
  core::ByteWriter writer({static_cast<uint8_t*>(data), data != nullptr ? capacity : 0});
  const retcon_status status =
      core::unwrap(match).clip(from, (flags & RETCON_CLIP_BARE) != 0, writer, error);
  *size = writer.size();
  return status;
}

retcon_status retcon_recording_open(const void* data, size_t size,
                                    const retcon_allocator* allocator, retcon_recording** recording,
                                    retcon_error* error) {
  if (recording == nullptr) return core::invalid(error, "the place for the recording is NULL");
  *recording = nullptr;
  const retcon_allocator chosen = allocator != nullptr ? *allocator : retcon_allocator{};
  core::Memory memory(chosen);
  const core::Reel* reel = nullptr;
  if (const retcon_status status = core::open_reel(data, size, chosen, memory, reel, error))
    return status;
  void* place = memory.take_bytes(sizeof(retcon_recording));
  if (place == nullptr) return core::release_after(memory, {}, error);
  *recording = new (place) retcon_recording{*reel, chosen, memory};
  return RETCON_OK;
}

void retcon_recording_close(retcon_recording* recording) {
  if (recording != nullptr) core::Memory(recording->memory).release_all();
}

void retcon_recording_describe(const retcon_recording* recording, retcon_recording_info* info) {
  if (recording == nullptr || info == nullptr) return;
  core::write_sized(recording->reel.info(), info);
}

retcon_status retcon_recording_read_log(retcon_recording* recording, void* context,
                                        void (*figure)(void* context, const retcon_figure* figure),
                                        void (*event)(void* context, const retcon_event* event),
                                        retcon_error* error) {
  if (recording == nullptr) return core::invalid(error, "the recording is NULL");
  core::Memory memory(recording->allocator);
  const core::Message fault = core::read_log(recording->reel, {context, figure, event}, memory);
  return core::release_after(memory, fault, error);
}

retcon_status retcon_recording_compare(retcon_recording* a, retcon_recording* b,
                                       retcon_difference* difference, retcon_error* error) {
  if (a == nullptr || b == nullptr || difference == nullptr)
    return core::invalid(error, "a recording or the difference is NULL");
  core::Memory memory(a->allocator);
  retcon_difference found{};
  const core::Message fault = core::compare_reels(a->reel, b->reel, found, memory);
  core::write_sized(found, difference);
  return core::release_after(memory, fault, error);
}

retcon_status retcon_match_play(const retcon_game* game, const void* data, size_t size,
                                const retcon_playback_options* options, retcon_match** match,
                                retcon_error* error) {
  if (match != nullptr) *match = nullptr;
  if (game == nullptr || match == nullptr)
    return core::invalid(error, "the game and the place for the match cannot be NULL");
  if (!core::reaches(game, &retcon_game::inherit))
    return core::invalid(error, "set the game's struct_size");
  if (options != nullptr && !core::reaches(options, &retcon_playback_options::activity))
    return core::invalid(error, "set the options' struct_size");
  const retcon_game whole_game = core::read_sized(game);
  const retcon_playback_options playback =
      options != nullptr ? core::read_sized(options) : retcon_playback_options{};
  if (const core::Message fault = core::check_playback(playback); !fault.empty())
    return fail(error, RETCON_INVALID_OPTIONS, fault);

  core::Memory memory(playback.allocator);
  const core::Reel* reel = nullptr;
  if (const retcon_status status =
          core::open_reel(data, size, playback.allocator, memory, reel, error))
    return status;
  const retcon_options whole_options = core::Rerun::options_for(*reel, playback);
  if (const retcon_status status =
          core::check_game_of(*reel, whole_game, core::Config(whole_options).setting(), error)) {
    memory.release_all();
    return status;
  }
  *match = reinterpret_cast<retcon_match*>(
      core::Match::create_playback(whole_game, whole_options, *reel, playback, memory));
  return *match != nullptr ? RETCON_OK : core::out_of_memory(memory, error);
}

retcon_status retcon_match_set_speed(retcon_match* match, double speed, retcon_error* error) {
  return core::steer_playback(match, error, [&](core::Rerun& rerun) -> retcon_status {
    if (!(speed >= 0)) return core::invalid(error, "a speed is 0 or more: seek to go back");
    rerun.set_speed(speed);
    return RETCON_OK;
  });
}

retcon_status retcon_match_seek(retcon_match* match, retcon_tick tick, retcon_error* error) {
  return core::steer_playback(match, error, [&](core::Rerun& rerun) {
    rerun.seek(tick);
    return RETCON_OK;
  });
}

retcon_status retcon_match_seek_by(retcon_match* match, int32_t ticks, retcon_error* error) {
  return core::steer_playback(match, error, [&](core::Rerun& rerun) {
    rerun.step(ticks);
    return RETCON_OK;
  });
}

retcon_status retcon_match_set_viewer(retcon_match* match, int32_t player, double behind_ms,
                                      retcon_error* error) {
  return core::steer_playback(match, error, [&](core::Rerun& rerun) -> retcon_status {
    const core::Message fault =
        core::check_range("player", player, RETCON_NO_PLAYER, rerun.config().players - 1);
    if (!fault.empty()) return fail(error, RETCON_INVALID_ARGUMENT, fault);
    if (!(behind_ms >= 0 && behind_ms <= double{RETCON_MAX_TIMEOUT_MS}))
      return core::invalid(error, "behind_ms is negative, or no time at all");
    rerun.set_viewer(player, behind_ms);
    return RETCON_OK;
  });
}
