#include "link/mail.hpp"

#include <utility>

namespace retcon::core {
namespace {

constexpr int cell_number_bits = Mail::cell_number_bits;
constexpr int extent_bits = 8;

// A list of cells, in which one that follows the one before it needs no number.
class CellList {
 public:
  explicit CellList(BitWriter& writer) : writer_(writer) {}

  void add(const Cell& cell) {
    writer_.flag(true);
    writer_.flag(cell.number == next_);
    if (cell.number != next_) writer_.field(cell.number, cell_number_bits);
    describe_cell(writer_, cell);
    next_ = cell.number + 1;
  }
  void end() { writer_.flag(false); }

 private:
  BitWriter& writer_;
  std::int64_t next_ = -1;
};

template <class Keep>
bool read_cells(BitReader& reader, std::int64_t near, Keep keep) {
  Cell cell;
  bool any = false;
  while (reader.read(1) != 0) {
    const bool follows = reader.read(1) != 0;
    reader.require(any || !follows);
    cell.number = follows ? cell.number + 1
                          : widen_around(reader.read(cell_number_bits), cell_number_bits, near);
    describe_cell(reader, cell);
    reader.require(cell.number >= 0);
    if (!reader.ok()) break;
    keep(cell);
    any = true;
  }
  return any;
}

}  // namespace

Mail::Mail(Buffers buffers, Memory& memory)
    : out_(buffers.out_bytes, memory),
      in_(buffers.in_bytes, memory),
      loose_out_(std::min(buffers.loose_bytes, max_loose_bytes), memory),
      loose_in_(std::min(buffers.loose_bytes, max_loose_bytes), memory) {}

void Mail::clear() {
  marks_ = {};
  in_.clear();
  loose_in_.clear();
}

bool Mail::post(std::span<const std::uint8_t> message, retcon_delivery delivery) {
  const std::int64_t cells = CellRing::cells_for(message.size());
  if (delivery == RETCON_DELIVERY_UNRELIABLE) {
    if (marks_.loose_posted - marks_.loose_sent + cells > loose_out_.size()) return false;
    marks_.loose_posted = loose_out_.cut(marks_.loose_posted, message);
    return true;
  }
  if (!has_room_for(message.size())) return false;
  marks_.posted = out_.cut(marks_.posted, message);
  marks_.due_us = 0;
  return true;
}

std::optional<retcon_message> Mail::take(std::uint8_t* out) {
  while (marks_.searched < marks_.arrived) {
    if (!in_.at(marks_.searched++).last) continue;
    const std::int64_t end = marks_.searched;
    marks_.owes_report = marks_.owes_news = true;
    return retcon_message{0, RETCON_DELIVERY_RELIABLE, out,
                          in_.join(std::exchange(marks_.taken, end), end, out)};
  }
  std::int64_t& next = marks_.loose_unsearched;
  for (next = std::max(next, marks_.loose_newest - loose_in_.size() + 1);
       next <= marks_.loose_newest;) {
    const std::int64_t start = next++;
    if (!loose_in_.holds(start) || !loose_in_.at(start).first) continue;
    const std::int64_t end = loose_in_.end_of_message(start);
    while (end < 0 && loose_in_.holds(next)) ++next;
    if (end < 0) continue;
    // It keeps its number, so that a repeat is known for one.
    loose_in_.at(start).first = false;
    next = end;
    return retcon_message{0, RETCON_DELIVERY_UNRELIABLE, out, loose_in_.join(start, end, out)};
  }
  return {};
}

void Mail::write(BitWriter& writer, int room_bits, Micros now_us, Micros patience_us) {
  const bool any = !is_idle(now_us);
  writer.flag(any);
  if (!any) return;
  const int reserve_bits = writer.room() - room_bits + max_entry_bits;
  writer.flag(marks_.freed < marks_.posted);
  write_report(writer);
  // Each kind may take half, so that a flood of one does not starve the other.
  const bool shares = marks_.loose_sent < marks_.loose_posted;
  write_reliable(writer, reserve_bits + (shares ? room_bits / 2 : 0), now_us, patience_us);
  write_loose(writer, reserve_bits);
}

bool Mail::read(BitReader& reader) {
  if (reader.read(1) == 0) return false;
  marks_.owes_report = reader.read(1) != 0 || marks_.owes_report;
  read_report(reader);
  const bool reliable =
      read_cells(reader, marks_.arrived, [&](const Cell& cell) { keep_reliable(cell); });
  return read_cells(reader, marks_.loose_newest, [&](const Cell& cell) { keep_loose(cell); }) ||
         reliable;
}

void Mail::write_extent(BitWriter& writer) const {
  const std::int64_t untaken = marks_.posted - marks_.freed;
  writer.flag(untaken > 0);
  if (untaken == 0) return;
  writer.flag(untaken < 1 << extent_bits);
  if (untaken < 1 << extent_bits) writer.field(marks_.posted, extent_bits);
}

bool Mail::read_has_all(BitReader& reader) const {
  if (reader.read(1) == 0) return true;
  return reader.read(1) != 0 && reader.read(extent_bits) == (marks_.taken & low_bits(extent_bits));
}

void Mail::write_report(BitWriter& writer) {
  marks_.owes_news = false;
  writer.flag(marks_.owes_report);
  if (!std::exchange(marks_.owes_report, false)) return;
  writer.field(marks_.arrived, cell_number_bits);
  writer.write_gamma(marks_.arrived - marks_.taken);
  const std::int64_t beyond = marks_.receipts.newest() + 1 - marks_.arrived;
  writer.write_gamma(beyond);
  if (beyond > 0) marks_.receipts.write_runs(writer, marks_.arrived);
}

void Mail::read_report(BitReader& reader) {
  if (reader.read(1) == 0) return;
  const std::int64_t arrived =
      widen_around(reader.read(cell_number_bits), cell_number_bits, marks_.delivered);
  const std::int64_t taken = arrived - reader.read_gamma();
  const std::int64_t beyond = reader.read_gamma();
  reader.require(arrived + beyond <= marks_.posted);
  if (!reader.ok()) return;
  // Cells that were held back for the window may go now.
  if (arrived > marks_.delivered && marks_.posted > marks_.delivered + Receipts::window) {
    marks_.due_us = 0;
  }
  marks_.delivered = std::max(marks_.delivered, arrived);
  marks_.freed = std::max(marks_.freed, taken);
  if (delivered()) marks_.due_us = never;
  if (beyond == 0) return;
  Receipts::read_runs(reader, arrived + beyond - 1, [&](std::int64_t first, std::int64_t last) {
    for (first = std::max(first, marks_.delivered); first <= last; ++first)
      out_.at(first).due_us = never;
  });
}

void Mail::write_reliable(BitWriter& writer, int reserve_bits, Micros now_us, Micros patience_us) {
  CellList list(writer);
  if (std::exchange(marks_.owes_repeat, false) || now_us >= marks_.due_us) {
    marks_.due_us = never;
    const std::int64_t end = std::min(marks_.posted, marks_.delivered + Receipts::window);
    for (std::int64_t number = marks_.delivered; number < end; ++number) {
      Cell& cell = out_.at(number);
      const bool is_due = now_us >= cell.due_us;
      const bool repeats = std::exchange(cell.owes_repeat, false) && cell.due_us != never;
      if ((is_due || repeats) && writer.room() >= reserve_bits) {
        list.add(cell);
        cell.owes_repeat = is_due && is_eager_;
        marks_.owes_repeat = marks_.owes_repeat || cell.owes_repeat;
        cell.due_us = now_us + patience_us;
      }
      marks_.due_us = std::min(marks_.due_us, cell.due_us);
    }
  }
  list.end();
}

void Mail::write_loose(BitWriter& writer, int reserve_bits) {
  CellList list(writer);
  while (marks_.loose_sent < marks_.loose_posted && writer.room() >= reserve_bits) {
    list.add(loose_out_.at(marks_.loose_sent++));
  }
  list.end();
}

void Mail::keep_reliable(const Cell& cell) {
  marks_.owes_report = marks_.owes_news = true;
  const std::int64_t end = std::min(marks_.taken + in_.size(), marks_.arrived + Receipts::window);
  if (cell.number < marks_.arrived || cell.number >= end) return;
  in_.at(cell.number) = cell;
  marks_.receipts.add(cell.number);
  while (in_.holds(marks_.arrived)) ++marks_.arrived;
}

// When the game falls behind, its oldest unreliable messages give way.
void Mail::keep_loose(const Cell& cell) {
  if (cell.number <= marks_.loose_newest - loose_in_.size() || loose_in_.holds(cell.number)) return;
  loose_in_.at(cell.number) = cell;
  marks_.loose_newest = std::max(marks_.loose_newest, cell.number);
  marks_.loose_unsearched = 0;
}

}  // namespace retcon::core
