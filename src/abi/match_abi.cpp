#include <cinttypes>

#include "abi/handles.hpp"
#include "base/sized_struct.hpp"
#include "retcon/retcon.h"
#include "schema/check_game.hpp"

namespace {

using retcon::core::drive;
using retcon::core::fail;
using retcon::core::invalid;
using retcon::core::linked_with;
using retcon::core::Match;
using retcon::core::Message;
using retcon::core::reaches;
using retcon::core::read_sized;
using retcon::core::Succession;
using retcon::core::unwrap;
using retcon::core::write_sized;

}  // namespace

void retcon_options_init(retcon_options* options, size_t struct_size) {
  if (options == nullptr) return;
  options->struct_size = static_cast<uint32_t>(struct_size);
  write_sized(retcon::core::default_options(), options);
}

void retcon_rules_init(retcon_rules* rules, size_t struct_size) {
  if (rules == nullptr) return;
  rules->struct_size = static_cast<uint32_t>(struct_size);
  write_sized(retcon::core::default_rules(), rules);
}

retcon_status retcon_match_create(const retcon_game* game, const retcon_options* options,
                                  retcon_match** match, retcon_error* error) {
  if (match != nullptr) *match = nullptr;
  if (game == nullptr || options == nullptr || match == nullptr) {
    return invalid(error, "the game, the options and the place for the match cannot be NULL");
  }
  if (!reaches(game, &retcon_game::inherit)) return invalid(error, "set the game's struct_size");
  if (!reaches(options, &retcon_options::host_migration)) {
    return invalid(error, "start the options with retcon_options_init");
  }
  const retcon_game whole_game = read_sized(game);
  const retcon_options whole_options = read_sized(options, 0, retcon::core::default_options());
  if (const Message fault = retcon::core::check_options(whole_options); !fault.empty()) {
    return fail(error, RETCON_INVALID_OPTIONS, fault);
  }
  const retcon::core::Setting setting = retcon::core::Config(whole_options).setting();
  if (const Message fault = retcon::core::check_game(whole_game, setting); !fault.empty()) {
    return fail(error, RETCON_INVALID_GAME, fault);
  }
  for (const auto check : {retcon::core::check_transfer, retcon::core::check_migration}) {
    if (const Message fault = check(whole_game, whole_options); !fault.empty())
      return fail(error, RETCON_INVALID_OPTIONS, fault);
  }

  retcon::core::Memory memory(whole_options.allocator);
  Match* made = Match::create(whole_game, whole_options, memory);
  if (made != nullptr && whole_options.host_migration) {
    retcon::core::Memory more(whole_options.allocator);
    if (!Succession::attach(*made, whole_game, whole_options, more))
      std::exchange(made, nullptr)->destroy();
    memory.count_too(more);
  }
  *match = reinterpret_cast<retcon_match*>(made);
  if (made != nullptr) return RETCON_OK;
  return fail(error, RETCON_OUT_OF_MEMORY,
              Message("out of memory: the match needs at least %" PRIu64 " bytes",
                      memory.requested_bytes()));
}

void retcon_match_destroy(retcon_match* match) {
  if (match == nullptr) return;
  if (Succession* succession = unwrap(match).succession()) succession->destroy();
  unwrap(match).destroy();
}

retcon_status retcon_match_set_input(retcon_match* match, int32_t player, const void* input,
                                     size_t size, retcon_error* error) {
  if (match == nullptr || input == nullptr) return invalid(error, "the match or input is NULL");
  return unwrap(match).set_input(player, input, size, error);
}

retcon_status retcon_match_set_input_delay(retcon_match* match, int32_t player, int32_t ticks,
                                           retcon_error* error) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  return unwrap(match).set_input_delay(player, ticks, error);
}

[[gnu::flatten]] retcon_arrival retcon_match_receive(retcon_match* match, retcon_machine from,
                                                     const void* data, size_t size,
                                                     int64_t now_us) {
  if (match == nullptr) return {RETCON_NO_MACHINE, false, false};
  const std::span datagram(static_cast<const uint8_t*>(data), data != nullptr ? size : 0);
  return drive(match, [=](auto& driven) { return driven.receive(from, datagram, now_us); });
}

retcon_status retcon_match_update(retcon_match* match, int64_t now_us, retcon_error* error) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  return drive(match, [=](auto& driven) { return driven.update(now_us, error); });
}

retcon_status retcon_match_allow_ticks(retcon_match* match, int32_t ticks, retcon_error* error) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  return unwrap(match).allow_ticks(ticks, error);
}

const retcon_task* retcon_match_next_task(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return unwrap(match).next_task();
}

const retcon_datagram* retcon_match_next_datagram(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return drive(match, [](auto& driven) { return driven.next_datagram(); });
}

int64_t retcon_match_next_update_us(const retcon_match* match) {
  if (match == nullptr) return retcon::core::never;
  return drive(match, [](auto& driven) { return driven.next_update_us(); });
}

const retcon_world* retcon_match_state(const retcon_match* match) {
  if (match == nullptr) return nullptr;
  return unwrap(match).state();
}

const retcon_world* retcon_match_view(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return unwrap(match).view();
}

retcon_view_time retcon_match_view_time(retcon_match* match, uint32_t type) {
  if (match == nullptr) return {};
  return unwrap(match).view_time(type);
}

bool retcon_match_appearance(retcon_match* match, retcon_entity entity,
                             retcon_appearance* appearance) {
  if (match == nullptr || appearance == nullptr) return false;
  retcon_appearance found{};
  if (!unwrap(match).appearance(entity, found)) return false;
  write_sized(found, appearance);
  return true;
}

void retcon_match_set_aids(retcon_match* match, bool prediction, bool smoothing) {
  if (match == nullptr) return;
  unwrap(match).set_aids(prediction, smoothing);
}

retcon_status retcon_match_shoot(retcon_match* match, const retcon_shot* shot,
                                 retcon_error* error) {
  if (match == nullptr || shot == nullptr) return invalid(error, "the match or shot is NULL");
  if (!reaches(shot, &retcon_shot::earlier_ms)) return invalid(error, "set the shot's struct_size");
  if (shot->query == nullptr || !reaches(shot->query, &retcon_query::tag))
    return invalid(error, "the shot needs a query whose struct_size is set");
  const retcon_query query = read_sized(shot->query);
  retcon_shot whole = read_sized(shot);
  whole.query = &query;
  return unwrap(match).shoot(whole, error);
}

const retcon_receipt* retcon_match_next_receipt(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return drive(match, [](auto& driven) { return driven.next_receipt(); });
}

retcon_status retcon_match_take_state(retcon_match* match, retcon_machine from,
                                      retcon_error* error) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  return unwrap(match).take_state(from, error);
}

void retcon_match_leave(retcon_match* match) {
  if (match == nullptr) return;
  drive(match, [](auto& driven) { driven.leave(); });
}

void retcon_match_fail(retcon_match* match, const char* cause) {
  if (match == nullptr) return;
  drive(match,
        [=](auto& driven) { driven.call_off(cause != nullptr ? cause : "the game has failed"); });
}

void retcon_match_report_transport_error(retcon_match* match, retcon_machine machine,
                                         const char* message) {
  if (match == nullptr) return;
  unwrap(match).report_transport_error(machine, message != nullptr ? message : "");
}

void retcon_match_set_address(retcon_match* match, retcon_machine machine,
                              const retcon_address* address) {
  if (match == nullptr || address == nullptr) return;
  if (Succession* succession = unwrap(match).succession())
    succession->set_address(machine, *address);
}

bool retcon_match_address(const retcon_match* match, retcon_machine machine,
                          retcon_address* address) {
  if (match == nullptr || address == nullptr) return false;
  const Succession* succession = unwrap(match).succession();
  const retcon_address* found =
      succession != nullptr ? succession->directory().find(machine) : nullptr;
  if (found != nullptr) *address = *found;
  return found != nullptr;
}

void* retcon_match_edit(retcon_match* match, uint32_t type, retcon_entity entity) {
  if (match == nullptr) return nullptr;
  return unwrap(match).edit(type, entity);
}

retcon_status retcon_match_kick(retcon_match* match, retcon_machine machine, retcon_error* error) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  return linked_with(match, machine).kick(machine, error);
}

retcon_status retcon_match_set_budget(retcon_match* match, retcon_machine machine,
                                      int32_t bytes_per_second, retcon_error* error) {
  if (match == nullptr) return invalid(error, "the match is NULL");
  return linked_with(match, machine).set_budget(machine, bytes_per_second, error);
}

retcon_status retcon_match_send(retcon_match* match, retcon_machine to, const void* data,
                                size_t size, retcon_delivery delivery, retcon_error* error) {
  if (match == nullptr || (data == nullptr && size > 0))
    return invalid(error, "the match or data is NULL");
  return linked_with(match, to).send(to, {static_cast<const uint8_t*>(data), size}, delivery,
                                     error);
}

const retcon_message* retcon_match_next_message(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return drive(match, [](auto& driven) { return driven.next_message(); });
}

retcon_phase retcon_match_phase(const retcon_match* match) {
  if (match == nullptr) return RETCON_PHASE_FAILED;
  return drive(match, [](auto& driven) { return driven.phase(); });
}

bool retcon_match_active(const retcon_match* match) {
  if (match == nullptr) return false;
  return drive(match, [](auto& driven) { return driven.active(); });
}

const retcon_event* retcon_match_next_event(retcon_match* match) {
  if (match == nullptr) return nullptr;
  return unwrap(match).next_event();
}

void retcon_match_stats(const retcon_match* match, retcon_stats* stats) {
  if (match == nullptr || stats == nullptr) return;
  write_sized(drive(match, [](auto& driven) { return driven.stats(); }), stats);
}

retcon_status retcon_match_link_stats(const retcon_match* match, retcon_machine machine,
                                      retcon_link_stats* stats, retcon_error* error) {
  if (match == nullptr || stats == nullptr) return invalid(error, "the match or stats is NULL");
  const retcon::core::Channel* channel = linked_with(match, machine).channel_to(machine);
  if (channel == nullptr) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("there is no link to %s", retcon::core::name_of(machine).c_str()));
  }
  write_sized(linked_with(match, machine).link_stats(*channel), stats);
  return RETCON_OK;
}

bool retcon_match_congested(const retcon_match* match) {
  if (match == nullptr) return false;
  return unwrap(match).congested();
}

retcon_status retcon_match_player_stats(const retcon_match* match, int32_t player,
                                        retcon_player_stats* stats, retcon_error* error) {
  if (match == nullptr || stats == nullptr) return invalid(error, "the match or stats is NULL");
  const int players = unwrap(match).config().players;
  if (player < 0 || player >= players) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                retcon::core::check_range("player", player, 0, players - 1));
  }
  write_sized(unwrap(match).player_stats(player), stats);
  return RETCON_OK;
}

bool retcon_match_field_stats(const retcon_match* match, uint32_t index,
                              retcon_field_stats* stats) {
  if (match == nullptr || stats == nullptr) return false;
  const retcon_field_stats* found = unwrap(match).fields().stats(index);
  if (found != nullptr) write_sized(*found, stats);
  return found != nullptr;
}

bool retcon_match_rules(const retcon_match* match, uint32_t type, retcon_rules* rules) {
  if (match == nullptr || rules == nullptr) return false;
  const auto types = unwrap(match).schema().types();
  if (type < types.size()) write_sized(types[type].rules, rules);
  return type < types.size();
}
