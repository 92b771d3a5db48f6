#include "record/review.hpp"

#include <cinttypes>
#include <cstdio>

#include "image/difference.hpp"
#include "record/cursors.hpp"
#include "record/log.hpp"
#include "record/script.hpp"

namespace retcon::core {
namespace {

// Returns false if the entry names what the game does not have.
bool tell_figure(const Reel& reel, const LogEntry& sample, const LogEntry& entry,
                 const LogListener& listener) {
  const std::span types = reel.catalogue().types;
  if (entry.type > types.size()) return false;
  const Catalogue::Type type = entry.type > 0 ? types[entry.type - 1] : Catalogue::Type{""};
  if (entry.field > type.fields.size()) return false;
  const retcon_figure figure{sizeof figure,
                             entry.subject,
                             reel.heading().start_tick + sample.tick,
                             static_cast<std::int32_t>(sample.value),
                             entry.machine,
                             type.name,
                             entry.field > 0 ? type.fields[entry.field - 1].name : "",
                             entry.value};
  // A clip may start between a sample and the last of its figures.
  if (listener.figure != nullptr && sample.kind != 0) listener.figure(listener.context, &figure);
  return true;
}

void tell_event(const Reel& reel, const LogEntry& entry, const LogListener& listener) {
  retcon_event event{entry.subject,
                     reel.heading().start_tick + entry.tick,
                     entry.player,
                     entry.machine,
                     entry.value,
                     0,
                     "",
                     ""};
  Message("%s", entry.message).copy_to(event.message);
  if (listener.event != nullptr) listener.event(listener.context, &event);
}

Message compare_matches(const Reel& ours, const Reel& theirs) {
  const Heading& our = ours.heading();
  const Heading& their = theirs.heading();
  const Message fault = compare_games(our, "the first", their, "the second");
  if (std::strcmp(our.game, their.game) != 0) return fault;
  struct Pair {
    const char* name;
    std::int64_t ours, theirs;
  };
  // A game's declaration may follow from these, and is then not the cause to give.
  for (const Pair& term : {Pair{"number of players", our.players, their.players},
                           Pair{"tick rate", our.tick_rate, their.tick_rate},
                           Pair{"start tick", our.start_tick, their.start_tick}}) {
    if (term.ours == term.theirs) continue;
    return Message("the recordings have a different %s: %" PRId64 " and %" PRId64, term.name,
                   term.ours, term.theirs);
  }
  if ((our.mode == RETCON_MODE_SERVER) != (their.mode == RETCON_MODE_SERVER))
    return Message("only one of the recordings is of server mode");
  if (!fault.empty() || ours.catalogue().matches(theirs.catalogue())) return fault;
  return Message("the recordings lay their states out differently");
}

retcon_difference name_at(const Reel& ours, const Reel& theirs, Tick tick, Memory& memory) {
  const Sides sides{ours.heading().start_tick + tick, "in the first", "in the second"};
  if (!ours.has_changes() || !theirs.has_changes()) return unnamed_difference(sides);
  ImageCursor our_images(ours, ours.catalogue(), memory);
  ImageCursor their_images(theirs, theirs.catalogue(), memory);
  if (memory.failed()) return {};
  const Image* our = our_images.at(tick + 1);
  const Image* their = their_images.at(tick + 1);
  return our != nullptr && their != nullptr ? first_difference(sides, *our, *their)
                                            : unnamed_difference(sides);
}

}  // namespace

Message read_log(const Reel& reel, const LogListener& listener, Memory& memory) {
  const Reel::Track& track = reel.track(Chunk::Kind::log);
  Reel::Tray tray(reel, track, memory);
  if (memory.failed()) return {};
  LogEntry sample;
  for (const Reel::Entry& chunk : track.entries) {
    ByteReader reader = tray.open(chunk);
    while (!reader.rest().empty()) {
      LogEntry entry;
      describe_log_entry(reader, entry);
      if (!reader.ok()) break;
      if (entry.kind == LogEntry::sample) {
        sample = entry;
        reader.require(sample.value >= 0 && sample.value <= INT32_MAX);
      } else if (entry.kind == LogEntry::figure) {
        reader.require(tell_figure(reel, sample, entry, listener));
      } else {
        tell_event(reel, entry, listener);
      }
    }
    if (!reader.ok()) return reel.senseless(chunk.chunk.first);
  }
  return {};
}

Message compare_reels(const Reel& ours, const Reel& theirs, retcon_difference& difference,
                      Memory& memory) {
  if (const Message fault = compare_matches(ours, theirs); !fault.empty()) return fault;
  const Tick end = std::min(ours.end(), theirs.end());
  Tick tick = std::max(ours.first(), theirs.first());
  if (tick >= end) return Message("the recordings have no tick in common");

  ScriptCursor our_scripts(ours, memory);
  ScriptCursor their_scripts(theirs, memory);
  if (memory.failed()) return {};
  for (; tick < end; ++tick) {
    const Bytes our = our_scripts.at(tick);
    const Bytes their = their_scripts.at(tick);
    if (our.empty() || their.empty()) return ours.senseless(tick);
    if (hash_in(our) == hash_in(their)) continue;
    difference = name_at(ours, theirs, tick, memory);
    // A step that was given something else is not to blame.
    if (!std::ranges::equal(given_in(our), given_in(their))) {
      Message("the %s differ: %s",
              ours.heading().mode == RETCON_MODE_SERVER ? "inputs or hit tests" : "inputs",
              difference.message)
          .copy_to(difference.message);
    }
    return {};
  }
  difference = {sizeof difference, RETCON_DIFFERS_NOWHERE, ours.heading().start_tick + end - 1};
  const std::uint64_t hash = (end == ours.end() ? our_scripts : their_scripts).confirmed_hash();
  for (char* text : {difference.ours, difference.theirs})
    std::snprintf(text, sizeof difference.ours, "%016" PRIx64, hash);
  Message("the recordings agree up to tick %" PRId64, difference.tick).copy_to(difference.message);
  return {};
}

}  // namespace retcon::core
