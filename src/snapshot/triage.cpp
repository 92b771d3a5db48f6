#include "snapshot/triage.hpp"

#include <limits>
#include <tuple>

namespace retcon::core {
namespace {

constexpr std::size_t least_run_rows = 4;
constexpr float least_share_of_mean = 0.25F;
constexpr float directory_bytes = 3;
// An error counts for no less and no more than these, so that none can outweigh another for ever.
constexpr double least_error = 1e-6;
constexpr double most_error = 1e6;
// After this long, waiting counts for far more than being wrong.
constexpr double patience_seconds = 2;
constexpr float vital_score = std::numeric_limits<float>::infinity();

// Those of `slots` whose rows are as in their newest baselines, and so cost nothing to confirm.
SlotMask resting_slots(const Feed& feed, std::uint32_t block, SlotMask slots, std::size_t lanes) {
  const std::uint32_t* rows = feed.baseline(block, 0).rows;
  SlotMask resting = 0;
  for (const int age : IdSet(feed.usable(block))) {
    const Baseline baseline = feed.baseline(block, age);
    for (const int slot : IdSet(slots & baseline.cover.known)) {
      const std::uint32_t* row = rows + slot * lanes;
      if (std::equal(row, row + lanes, baseline.rows + slot * lanes))
        resting |= SlotMask{1} << slot;
    }
    slots &= ~baseline.cover.known;
  }
  return resting;
}

}  // namespace

Triage::Triage(const Schema& schema, const Captures& captures, double snapshots_per_second,
               bool needed, Memory& memory)
    : schema_(schema),
      captures_(captures),
      patience_snapshots_(static_cast<float>(patience_seconds * snapshots_per_second)) {
  if (!needed) return;
  candidates_ = memory.take<Candidate>(captures.sheets().rows() + captures.sheets().blocks());
  lots_ = memory.take<Lot>(captures.sheets().blocks());
  now_ = memory.take<std::byte>(schema.largest_entity_bytes());
  before_ = memory.take<std::byte>(schema.largest_entity_bytes());
}

void Triage::choose(Machine client, const Feed& feed, Budget& budget, Packer& packer) {
  const Sheets& sheets = captures_.sheets();
  // What a client predicts cannot wait, as it is checked tick by tick.
  for (const std::uint32_t block : captures_.used_blocks()) {
    const Sheet& sheet = *sheets.block(block).sheet;
    const bool is_vital = sheet.holds != Sheet::Holds::entities ||
                          schema_.types()[sheet.type].rules.prediction == RETCON_PREDICT_ALL;
    lots_[block] = {.vital = is_vital ? ~SlotMask{0} : 0};
  }
  captures_.for_each_controlled(client, [&](std::uint32_t type, std::uint32_t slot) {
    lots_[sheets.entities(type).block_of(slot)].vital |= sheets.entities(type).bit_of(slot);
  });

  count_ = vital_count_ = 0;
  largest_error_ = 0;
  for (const std::uint32_t block : captures_.used_blocks()) weigh_block(block, feed, budget);
  budget.largest_error_ = largest_error_;

  budget.learn_costs();
  std::size_t passed_over = 0;
  if (static_cast<double>(count_) * budget.bytes_per_row_ > budget.bytes_) {
    for (const std::uint32_t block : captures_.used_blocks())
      offer_run(block, feed, budget, packer.encoder());
    passed_over = pick(budget);
  }

  budget.backlog_ = false;
  for (std::size_t index = 0; index < count_; ++index) {
    const Candidate& candidate = candidates_[index];
    if (candidate.slot == run_slot) continue;
    const bool is_single = index >= passed_over && !goes_in_run(candidate);
    if (is_single || goes_in_run(candidate)) {
      budget.last_.singles += is_single && passed_over > 0 ? 1 : 0;
      send(candidate, feed, budget);
      ++budget.last_.rows;
    } else if (candidate.score > 0) {
      budget.backlog_ = true;
    }
  }
  for (const std::uint32_t block : captures_.used_blocks()) {
    if (!lots_[block].has_news) packer.leave_out(block);
  }
}

// The run is of all that has changed in the block or, until it fits in a burst, of the more wrong
// half. Rows that are far less wrong than the rest are left out of it.
void Triage::offer_run(std::uint32_t block, const Feed& feed, const Budget& budget,
                       Encoder& encoder) {
  const auto score_of = [](std::span<const Candidate> rows) {
    float sum = 0;
    for (const Candidate& row : rows) sum += row.score < vital_score ? row.score : 0;
    return sum;
  };
  Lot& lot = lots_[block];
  Cover& cover = feed.own_cover(feed.current(), block);
  for (std::span rows = lot.rows; rows.size() >= least_run_rows && score_of(rows) > 0;) {
    lot.run = 0;
    const float least_score =
        least_share_of_mean * score_of(rows) / static_cast<float>(rows.size());
    for (const Candidate& row : rows) lot.run |= row.score >= least_score ? bit_of(row) : 0;
    const SlotMask known = std::exchange(cover.known, cover.known | lot.run);
    lot.run_bytes = static_cast<float>(encoder.measure(feed, block)) / 8 + directory_bytes;
    cover.known = known;
    if (lot.run_bytes <= budget.largest_burst()) {
      const float singles = lot.run_bytes / static_cast<float>(budget.bytes_per_single_);
      candidates_[count_++] = {score_of(rows) / singles, 0, block, run_slot};
      return;
    }
    const std::span low = rows.first(rows.size() / 2);
    const std::span high = rows.subspan(rows.size() / 2);
    rows = score_of(low) >= score_of(high) ? low : high;
  }
}

std::size_t Triage::pick(Budget& budget) {
  // Of equals, those that share a block go together and share its header.
  const auto rank = [](const Candidate& candidate) {
    return std::tuple(candidate.score, ~candidate.block, ~candidate.slot);
  };
  // Some always go with the vital ones, even if that leaves nothing for the next snapshots.
  const std::size_t least_rows = vital_count_ + vital_count_ / 4 + 1;
  std::size_t rows = 0;
  double bytes = budget.bytes_;
  std::span waiting = candidates_.first(count_);
  std::ranges::make_heap(waiting, {}, rank);
  for (; !waiting.empty(); waiting = waiting.first(waiting.size() - 1)) {
    const Candidate& best = waiting.front();
    Lot& lot = lots_[best.block];
    if (best.slot == run_slot) {
      // It is saved up for, and nothing lesser goes meanwhile.
      if (rows >= least_rows && bytes < lot.run_bytes) break;
      lot.run_goes = true;
      rows += IdSet(lot.run).size();
      bytes -= lot.run_bytes;
      budget.last_.run_bytes += lot.run_bytes;
    } else if (!goes_in_run(best)) {
      if (rows >= least_rows && bytes < budget.bytes_per_single_) break;
      ++rows;
      bytes -= budget.bytes_per_single_;
    }
    std::ranges::pop_heap(waiting, {}, rank);
  }
  return waiting.size();
}

SlotMask Triage::bit_of(const Candidate& row) const {
  return captures_.sheets().block(row.block).sheet->bit_of(row.slot);
}

bool Triage::goes_in_run(const Candidate& row) const {
  const Lot& lot = lots_[row.block];
  return lot.run_goes && (lot.run & bit_of(row)) != 0;
}

void Triage::weigh_block(std::uint32_t block, const Feed& feed, Budget& budget) {
  const Block& where = captures_.sheets().block(block);
  const Sheet& sheet = *where.sheet;
  const std::int64_t snapshot = feed.current();
  const std::size_t first = count_;
  Lot& lot = lots_[block];
  Cover& cover = feed.own_cover(snapshot, block);
  const SlotMask resting = resting_slots(feed, block, cover.shown, sheet.lanes());
  cover.known = 0;

  for (const int bit : IdSet(where.slots())) {
    Budget::Entry& entry = budget.entries_[sheet.first_row + where.first_slot + bit];
    std::uint32_t* sent = &budget.sent_rows_[where.first_word + std::size_t{sheet.lanes()} * bit];
    if (!IdSet(cover.shown).has(bit)) {
      sent[0] = 0;
      entry = {};
      continue;
    }
    const std::uint32_t* row = captures_.frames().row(snapshot, sheet, where.first_slot + bit);
    const std::int64_t age = snapshot - entry.sent;
    if (age <= max_baseline_age && IdSet(feed.acked(block)).has(static_cast<int>(age)))
      entry.doubt = 0;
    // It has been in every snapshot since then.
    if (feed.acked(block) != 0 && snapshot - std::countr_zero(feed.acked(block)) >= entry.awaited)
      entry.awaited = -1;
    if (is_awaited(sheet, row, sent)) entry.awaited = snapshot;
    // A new entity is as wrong as the worst of the rest.
    float error =
        row[0] != sent[0] ? std::max(1.0F, budget.largest_error_) : error_of(sheet, row, sent);
    if (row[0] == sent[0]) largest_error_ = std::max(largest_error_, error);
    if (error == 0 && IdSet(resting).has(bit)) {
      cover.known |= SlotMask{1} << bit;
      if (entry.doubt == 0) continue;
    }
    // Its baselines are gone, as after an outage. Once it is sent again it can rest, and be drawn.
    if (error == 0 && entry.doubt == 0) error = static_cast<float>(least_error);
    if (entry.sent < feed.newest_acked() || age > max_baseline_age) error += entry.doubt;

    if (error == 0 || entry.wrong < 0) entry.wrong = error > 0 ? snapshot - 1 : -1;
    const auto waited = static_cast<float>(snapshot - entry.wrong);
    const float overdue = waited * waited / (patience_snapshots_ * patience_snapshots_);

    const bool is_vital = IdSet(lot.vital).has(bit) || entry.awaited >= 0;
    vital_count_ += is_vital ? 1 : 0;
    candidates_[count_++] = {
        is_vital ? vital_score : error * waited * waited * (1 + overdue * overdue), error, block,
        where.first_slot + bit};
  }
  lot.rows = candidates_.subspan(first, count_ - first);

  const Ages usable = feed.usable(block);
  const Cover held = usable != 0 ? feed.baseline(block, std::countr_zero(usable)).cover : Cover{};
  const bool shows_the_same = usable != 0 && held.shown == cover.shown;
  // An idle block costs next to nothing, and keeps its baselines fresh.
  lot.has_news = !shows_the_same || cover == held || cover.known == cover.shown ||
                 (cover.known & lot.vital) != 0 || where.sheet->holds != Sheet::Holds::entities ||
                 schema_.types()[sheet.type].rules.predicted_spawns;
}

bool Triage::is_awaited(const Sheet& sheet, const std::uint32_t* row,
                        const std::uint32_t* sent) const {
  return sheet.holds == Sheet::Holds::entities &&
         captures_.sheets().consensus(sheet.type).slots > 0 &&
         !std::equal(row, row + Sheet::header_lanes, sent);
}

float Triage::error_of(const Sheet& sheet, const std::uint32_t* row,
                       const std::uint32_t* sent) const {
  double error = 0;
  for (const Sheet::Group& group : sheet.groups) {
    if (std::equal(row + group.first, row + group.end, sent + group.first)) continue;
    if (group.field == nullptr) return static_cast<float>(most_error);
    const FieldCodec& codec = group.field->codec;
    codec.decode(row + group.first, now_.data());
    codec.decode(sent + group.first, before_.data());
    error += std::clamp(codec.distance(now_.data(), before_.data()), least_error, most_error);
  }
  return error > 0 ? static_cast<float>(error * schema_.types()[sheet.type].rules.priority) : 0;
}

void Triage::send(const Candidate& candidate, const Feed& feed, Budget& budget) {
  const Block& where = captures_.sheets().block(candidate.block);
  const Sheet& sheet = *where.sheet;
  feed.own_cover(feed.current(), candidate.block).known |= sheet.bit_of(candidate.slot);
  lots_[candidate.block].has_news = true;
  const std::size_t offset = std::size_t{sheet.lanes()} * (candidate.slot - where.first_slot);
  const std::uint32_t* row = captures_.frames().rows(feed.current(), candidate.block) + offset;
  std::uint32_t* sent = &budget.sent_rows_[where.first_word + offset];
  Budget::Entry& entry = budget.entries_[sheet.first_row + candidate.slot];
  // A mere repeat leaves the earlier sending to be acknowledged.
  if (candidate.error > 0) {
    entry = {feed.current(), -1, std::max(entry.doubt, candidate.error), entry.awaited};
  }
  std::copy_n(row, sheet.lanes(), sent);
}

}  // namespace retcon::core
