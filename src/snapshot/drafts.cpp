#include "snapshot/drafts.hpp"

#include "snapshot/residues.hpp"
#include "wire/masks.hpp"

namespace retcon::core {
namespace {

constexpr Residues no_residues{};

}  // namespace

Drafts::Drafts(const Captures& captures, int variants, Memory& memory) : captures_(captures) {
  const Sheets& sheets = captures.sheets();
  for (const Sheet& sheet : sheets.all()) {
    most_.lanes = std::max<std::size_t>(most_.lanes, sheet.lanes());
    most_.words = std::max(most_.words, sheet.lanes() * (sheet.block_slots() + column_slack));
  }
  drafts_ = memory.take<Draft>(most_.drafts + std::uint64_t{sheets.blocks()} * variants);
  lanes_ = memory.take<Draft::Lane>(most_.lanes + sheets.columns() * variants);
  // Lanes that rest take none.
  words_ = memory.take<std::uint32_t>(most_.words + sheets.frame_words() * variants / 2);
  habits_ = memory.take<Habit>(sheets.columns());
  shelves_ = memory.take<Variants<Draft>>(sheets.blocks());
}

void Drafts::clear(int habit_snapshots) {
  habit_snapshots_ = habit_snapshots;
  used_ = {};
  for (const std::uint32_t block : captures_.used_blocks()) shelves_[block] = {};
}

const Draft& Drafts::make(std::int64_t snapshot, std::uint32_t block, Ages ages, Use use) {
  const Block& where = captures_.sheets().block(block);
  const Sheet& sheet = *where.sheet;
  const auto size = static_cast<int>(where.size());
  Draft::Lane* const lanes = &lanes_[used_.lanes];
  Draft& draft = drafts_[used_.drafts];
  draft = {snapshot, ages, captures_.cover(snapshot, block).shown, 0, 0, lanes, newest_of(ages)};

  const std::int64_t* const last_changes = captures_.last_changes(where);
  ColumnPast past;
  past.fill(captures_.columns(snapshot - draft.newest_age, block));
  past[0] = captures_.columns(snapshot, block);
  const auto differing = [&](std::size_t lane, std::size_t baseline, int age) {
    if (last_changes[lane] <= snapshot - age) return SlotMask{0};
    return differing_slots(past[0] + lane * size, past[baseline] + lane * size, size);
  };
  std::array<std::int64_t, used_baselines> listed{};
  for (std::size_t index = 0; const int age : IdSet(ages)) {
    listed[index++] = age;
    past[index] = captures_.columns(snapshot - age, block);
    draft.steady &= captures_.cover(snapshot - age, block).shown & ~differing(0, index, age);
  }
  for (std::size_t lane = 1; lane < sheet.lanes(); ++lane) {
    lanes[lane] = {differing(lane, 1, draft.newest_age) & draft.steady, no_residues.data(), 0, 0};
    draft.moved |= lanes[lane].changed;
  }
  draft.moved_rows = count_of(draft.moved);

  ColumnTask task{past, Weights::for_ages(listed), 0, draft.moved};
  const bool is_usual = use != Use::trial && has_all_baselines(ages);
  std::size_t words = used_.words;
  for (std::size_t lane = 1; lane < sheet.lanes(); ++lane) {
    for (const std::uint32_t*& column : task.past) column += size;
    if (lanes[lane].changed == 0) continue;
    task.bits = sheet.columns[lane].bits;
    Habit& habit = habits_[where.first_column + lane];
    if (!is_usual || snapshot >= habit.snapshot + habit_snapshots_)
      habit = {is_usual ? snapshot : -never, best_order(task)};
    std::uint32_t* const residues = &words_[std::exchange(words, words + size + column_slack)];
    predict_column(task, habit.order, residues);
    Habit::Known& known = habit.known[draft.newest_age % habit.known.size()];
    if (known.age != draft.newest_age) {
      known = {static_cast<std::uint8_t>(draft.newest_age),
               static_cast<std::uint8_t>(choose_style_like(habit.lean, residues, draft.moved))};
    }
    lanes[lane] = {lanes[lane].changed, residues, habit.order, known.style};
  }
  if (use == Use::kept) {
    used_ = {used_.drafts + 1, used_.lanes + sheet.lanes(), words};
    shelves_[block].add(draft);
  }
  return draft;
}

}  // namespace retcon::core
