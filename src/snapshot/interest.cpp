#include "snapshot/interest.hpp"

namespace retcon::core {
namespace {

// The grid repeats after this many cells. What that brings in from afar fails the exact test.
constexpr std::size_t slabs_per_axis = 64;
// Sight reaches over this many cells.
constexpr std::size_t cells_in_reach = 3;
// An entity in sight stays so until it is this much further, so that one at the edge does not
// come and go.
constexpr double parting_factor = 1.125;

std::size_t slab_of(double cells) {
  // The offset makes truncation round down. A NaN has been settled already.
  constexpr double reach = 1e15;
  return static_cast<std::uint64_t>(std::clamp(cells, -reach, reach) + reach) % slabs_per_axis;
}

double squared_distance(const std::array<double, 3>& from, const std::array<double, 3>& to) {
  const auto squared = [&](int axis) { return (from[axis] - to[axis]) * (from[axis] - to[axis]); };
  return squared(0) + squared(1) + squared(2);
}

// The first slabs come again after the last, so that those in reach of any one lie in a row.
constexpr std::size_t slabs_in_reach = 2 * cells_in_reach + 1;
constexpr std::size_t sets_per_axis = slabs_per_axis + slabs_in_reach - 1;
constexpr std::size_t sets_per_word = 3 * sets_per_axis;

}  // namespace

Interest::Interest(const retcon_game& game, const Schema& schema, const Captures& captures,
                   const Seats& seats, int machines, Memory& memory)
    : schema_(schema),
      captures_(captures),
      seats_(seats),
      machines_(machines),
      context_(game.context),
      visible_(game.visible),
      grids_(memory.take<Grid>(schema.types().size())) {
  for (std::uint32_t type = 0; type < grids_.size(); ++type) {
    const retcon_rules& rules = schema.types()[type].rules;
    hides_ =
        hides_ || schema.types()[type].can_be_hidden() || captures.sheets().secrets(type).slots > 0;
    filters_ = filters_ || (rules.filtered && visible_ != nullptr);
    if (rules.visible_within == 0) continue;
    const std::uint64_t slots = captures.sheets().entities(type).slots;
    grids_[type] = {cells_in_reach / (rules.visible_within * parting_factor), 0,
                    memory.take<SlotMask>(sets_per_word * ((slots + 63) / 64)),
                    memory.take<Point>(slots)};
  }
}

Interest::Point Interest::position_of(const World& world, std::uint32_t type,
                                      std::uint32_t slot) const {
  const FieldCodec& codec = schema_.types()[type].position->codec;
  Point point{};
  for (std::uint32_t axis = 0; axis < codec.count(); ++axis) {
    point[axis] = codec.number(world.table(type).at(slot), axis);
  }
  return point;
}

void Interest::survey(const World& world) {
  for (std::uint32_t type = 0; type < grids_.size(); ++type) {
    Grid& grid = grids_[type];
    if (grid.points.empty()) continue;
    const Table table = world.table(type);
    grid.words = (*table.used + 63) / 64;
    std::fill_n(grid.slabs.begin(), sets_per_word * grid.words, 0);
    for (std::uint32_t slot = 0; slot < *table.used; ++slot) {
      if (table.slots[slot].entity == 0) continue;
      const Point& point = grid.points[slot] = position_of(world, type, slot);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t slab = slab_of(point[axis] * grid.cells_per_unit);
        grid.slabs[slot / 64 * sets_per_word + axis * sets_per_axis + slab] |= SlotMask{1}
                                                                               << slot % 64;
      }
    }
    for (std::size_t axis = 0; axis < 3 * grid.words; ++axis) {
      SlotMask* const sets = &grid.slabs[axis * sets_per_axis];
      std::copy_n(sets, slabs_in_reach - 1, sets + slabs_per_axis);
    }
  }
}

void Interest::choose(const World& world, Machine client, const Feed& feed) {
  const std::int64_t snapshot = captures_.newest();
  const Sheets& sheets = captures_.sheets();
  // A spectator has nowhere to look from, so it sees at any distance.
  const bool is_spectator = client >= machines_;
  for (const std::uint32_t block : captures_.used_blocks()) {
    const Sheet& sheet = *sheets.block(block).sheet;
    const bool starts_hidden =
        sheet.holds == Sheet::Holds::secrets || sheet.holds == Sheet::Holds::inputs ||
        (sheet.holds == Sheet::Holds::consensus && schema_.types()[sheet.type].can_be_hidden()) ||
        (sheet.holds == Sheet::Holds::entities && !grids_[sheet.type].points.empty() &&
         !is_spectator);
    feed.own_cover(snapshot, block) = starts_hidden ? Cover{} : captures_.cover(snapshot, block);
  }

  captures_.for_each_controlled(client, [&](std::uint32_t viewer_type, std::uint32_t slot) {
    if (schema_.types()[viewer_type].position == nullptr) return;
    const std::span points = grids_[viewer_type].points;
    const Point viewer = points.empty() ? position_of(world, viewer_type, slot) : points[slot];
    for (std::uint32_t type = 0; type < grids_.size(); ++type) show_near(type, viewer, feed);
  });
  if (filters_) {
    for (const std::uint32_t block : captures_.used_blocks()) {
      Cover& cover = feed.own_cover(snapshot, block);
      filter(world, block, client, cover.shown);
      cover.known = cover.shown;
    }
  }
  if (sheets.inputs().slots > 0) {
    for (const std::uint32_t block : captures_.used_blocks()) show_drivers(world, block, feed);
  }

  captures_.for_each_controlled(client, [&](std::uint32_t type, std::uint32_t slot) {
    for (const Sheet* sheet : {&sheets.entities(type), &sheets.secrets(type)}) {
      if (sheet->slots == 0) continue;
      Cover& cover = feed.own_cover(snapshot, sheet->block_of(slot));
      cover.known = cover.shown |= sheet->bit_of(slot);
    }
  });
  if (sheets.versioned_blocks().empty()) return;
  for (const std::uint32_t block : captures_.used_blocks()) show_consensus(block, feed);
}

void Interest::show_consensus(std::uint32_t block, const Feed& feed) const {
  const Block& where = captures_.sheets().block(block);
  const std::uint32_t type = where.sheet->type;
  if (where.sheet->holds != Sheet::Holds::entities || !schema_.types()[type].can_be_hidden())
    return;
  const Sheet& consensus = captures_.sheets().consensus(type);
  if (consensus.slots == 0) return;
  for (const int bit : IdSet(feed.cover(captures_.newest(), block).shown)) {
    const std::uint32_t slot = where.first_slot + bit;
    Cover& cover = feed.own_cover(captures_.newest(), consensus.block_of(slot));
    cover.known = cover.shown |= consensus.bit_of(slot);
  }
}

void Interest::show_near(std::uint32_t type, const Point& viewer, const Feed& feed) const {
  const Grid& grid = grids_[type];
  if (grid.words == 0) return;
  const Sheet& sheet = captures_.sheets().entities(type);
  const double radius = schema_.types()[type].rules.visible_within;
  const double parting = radius * parting_factor;
  std::array<std::size_t, 3> first_sets;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t slab = slab_of(viewer[axis] * grid.cells_per_unit);
    first_sets[axis] = axis * sets_per_axis + (slab - cells_in_reach) % slabs_per_axis;
  }
  for (std::uint32_t word = 0; word < grid.words; ++word) {
    SlotMask around = ~SlotMask{0};
    for (const std::size_t first : first_sets) {
      const SlotMask* const sets = &grid.slabs[word * sets_per_word + first];
      SlotMask along = 0;
      for (std::size_t i = 0; i < slabs_in_reach; ++i) along |= sets[i];
      around &= along;
    }
    SlotMask comes = 0;
    SlotMask stays = 0;
    for (; around != 0; around &= around - 1) {
      const double squares =
          squared_distance(grid.points[64 * word + std::countr_zero(around)], viewer);
      const SlotMask bit = around & -around;
      comes |= bit & (SlotMask{0} - (squares <= radius * radius ? 1 : 0));
      stays |= bit & (SlotMask{0} - (squares <= parting * parting ? 1 : 0));
    }
    const SlotMask of_block = ~SlotMask{0} >> (64 - sheet.block_slots());
    for (std::uint32_t first = 0; first < 64 && stays >> first != 0; first += sheet.block_slots()) {
      const std::uint32_t block = sheet.block_of(64 * word + first);
      const SlotMask was_shown = feed.cover(captures_.newest() - 1, block).shown;
      Cover& cover = feed.own_cover(captures_.newest(), block);
      cover.known = cover.shown |= (comes >> first | (stays >> first & was_shown)) & of_block;
    }
  }
}

// A player's input would give away an entity that is hidden.
void Interest::show_drivers(const World& world, std::uint32_t block, const Feed& feed) const {
  const Block& where = captures_.sheets().block(block);
  const std::uint32_t type = where.sheet->type;
  if (where.sheet->holds != Sheet::Holds::entities ||
      schema_.types()[type].rules.prediction != RETCON_PREDICT_ALL)
    return;
  const Sheet& inputs = captures_.sheets().inputs();
  for (const int bit : IdSet(feed.cover(captures_.newest(), block).shown)) {
    const int player = world.table(type).slots[where.first_slot + bit].controller;
    if (player < 0) continue;
    Cover& cover = feed.own_cover(captures_.newest(), inputs.block_of(player));
    cover.known = cover.shown |= inputs.bit_of(player);
  }
}

void Interest::filter(const World& world, std::uint32_t block, Machine client,
                      SlotMask& shown) const {
  const Block& where = captures_.sheets().block(block);
  const std::uint32_t type = where.sheet->type;
  if (where.sheet->holds != Sheet::Holds::entities || !schema_.types()[type].rules.filtered) return;
  for (const int bit : IdSet(shown)) {
    if (!passes_filter(world, client, type, where.first_slot + bit)) shown &= ~(SlotMask{1} << bit);
  }
}

bool Interest::passes_filter(const World& world, Machine client, std::uint32_t type,
                             std::uint32_t slot) const {
  const std::span players = seats_.players_at(client);
  const auto sees = [&](int player) { return visible_(context_, &world, player, type, slot); };
  return players.empty() ? sees(RETCON_NO_PLAYER) : std::ranges::any_of(players, sees);
}

bool Interest::would_show(const World& world, Machine client, std::uint32_t type,
                          std::uint32_t slot) const {
  const retcon_rules& rules = schema_.types()[type].rules;
  bool is_near = rules.visible_within == 0 || seats_.players_at(client).empty();
  captures_.for_each_controlled(client, [&](std::uint32_t viewer_type, std::uint32_t viewer) {
    if (is_near || schema_.types()[viewer_type].position == nullptr) return;
    is_near =
        squared_distance(position_of(world, type, slot), position_of(world, viewer_type, viewer)) <=
        rules.visible_within * rules.visible_within;
  });
  return is_near && (!rules.filtered || passes_filter(world, client, type, slot));
}

}  // namespace retcon::core
