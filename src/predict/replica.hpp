#pragma once

#include <span>

#include "base/seats.hpp"
#include "predict/consensus.hpp"

namespace retcon::core {

// A client's copy of the server's world: each entity as last received.
class Replica {
 public:
  Replica(const retcon_game& game, const EntityLayout& layout, const Sheets& sheets,
          const Seats& seats, Machine self, int depth, retcon_tick start_tick, Memory& memory);

  // Until the server says otherwise.
  void assume(const World& world) const;
  // Forgets the entities of which the server has said nothing.
  void drop_assumed();
  // Takes one packet's blocks of `snapshot`, which is of state `tick`. As Unpacker::read.
  bool read(BitReader& reader, std::int64_t snapshot, Tick tick, std::int64_t packet);

  [[nodiscard]] const Unpacker& unpacker() const { return unpacker_; }
  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const Sheets& sheets() const { return sheets_; }
  // The newest state of which anything has come, or 0.
  [[nodiscard]] Tick newest() const { return newest_; }
  // The oldest, or `never`.
  [[nodiscard]] Tick first() const { return first_; }
  // The state that its least recent entity is of, or -1 if one is only assumed.
  [[nodiscard]] Tick stalest() const;
  // The state that the consensus fields are of.
  [[nodiscard]] Tick consensus_tick() const { return consensus_.shown().tick; }
  // Keeps them as they are, for a replay that is spread over several updates.
  void hold_version(bool holds);
  // The state that a row is of, or -1.
  [[nodiscard]] Tick learnt(const Sheet& sheet, std::uint32_t slot) const {
    return learnt_[sheet.first_row + slot];
  }
  // In the sheet of players or of inputs. Its first lane is zero if the server has sent none.
  [[nodiscard]] std::uint32_t* player_row(const Sheet& sheet, int player) const {
    return &player_rows_[sheets_.block(sheet.first_block).first_word +
                         std::size_t{sheet.lanes()} * player];
  }
  // Grows whenever anything is learnt.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  [[nodiscard]] bool is_ours(const retcon_slot& slot) const {
    return slot.entity != 0 && seats_.at(slot.controller) == self_;
  }
  // Its predicted fields here are this client's own, whatever the server sends.
  [[nodiscard]] bool is_delegated_here(std::uint32_t type, std::uint32_t slot) const;
  // The match is over, and the server has the last word on everything.
  void note_over() { over_ = true; }

 private:
  void apply_block(std::uint32_t block, std::int64_t snapshot, Tick tick);
  [[nodiscard]] SlotMask confirm_free(const Block& where, SlotMask empty, Tick tick) const;
  // In these, `row` is null for an empty slot.
  void apply_player(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row, Tick tick);
  void apply_entity(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row, Tick tick);
  void apply_secrets(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row, Tick tick);
  void add_news(const Sheet& sheet, std::uint32_t slot, const std::uint32_t* row) const;
  void note_secrets(std::uint32_t type, std::uint32_t slot, bool known) const;
  void advance_version(Consensus::Version heard);
  void show_version(Consensus::Version version);
  void apply_early_secrets(std::uint32_t type, std::uint32_t slot);
  void announce(Tick tick);

  const Sheets& sheets_;
  const Seats& seats_;
  Machine self_;
  retcon_tick start_tick_;
  void* context_;
  decltype(retcon_game::received) received_;
  Unpacker unpacker_;
  Consensus consensus_;
  World world_;
  World news_;  // what one packet has brought, for `received`
  bool over_ = false;
  bool holds_version_ = false;
  std::span<Tick> ticks_;  // of the snapshots that are held
  std::int64_t newest_snapshot_ = 0;
  std::span<Tick> learnt_;
  std::span<bool> has_secrets_;  // by row, as the ticks are
  std::span<std::uint32_t> player_rows_;
  Tick first_ = never;
  Tick newest_ = 0;
  std::uint64_t version_ = 0;
};

}  // namespace retcon::core
