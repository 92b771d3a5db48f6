#include "snapshot/packer.hpp"

namespace retcon::core {
namespace {

constexpr int least_shared_room_bytes = 1100;

// Merges neighbours that need no data into one instruction.
class DirectoryWriter {
 public:
  // For one more block and the end: two runs, a jump and the baselines.
  static int most_bits(Ages ages) { return 160 + 2 * width_of(ages); }

  explicit DirectoryWriter(BitWriter& writer) : writer_(writer) {}

  void add_empty(std::uint32_t block) { add_to_run(block, Op::empty); }

  void add(std::uint32_t block, const Encoder::Encoding& encoding) {
    if (encoding.bits > 0 ? encoding.ages != ages_ : newest_of(encoding.ages) != newest_of(ages_)) {
      close_run();
      write_op(writer_, Op::baselines);
      write_ages(writer_, ages_ = encoding.ages);
    }
    if (encoding.bits == 0) return add_to_run(block, Op::idle);
    close_run();
    move_to(block);
    write_op(writer_, Op::coded);
    writer_.append(encoding.bytes, encoding.bits);
  }

  void finish() {
    close_run();
    write_op(writer_, Op::end);
  }

 private:
  void add_to_run(std::uint32_t block, Op op) {
    if (op != run_op_) close_run();
    move_to(block);
    run_op_ = op;
    ++run_length_;
  }

  void move_to(std::uint32_t block) {
    if (block != next_) {
      close_run();
      write_op(writer_, Op::jump);
      writer_.write_gamma(zigzag(std::int64_t{block} - next_));
    }
    next_ = block + 1;
  }

  void close_run() {
    if (run_length_ == 0) return;
    write_op(writer_, run_op_);
    writer_.write_gamma(std::exchange(run_length_, 0) - 1);
  }

  BitWriter& writer_;
  Ages ages_ = 0;
  std::uint32_t next_ = 0;
  Op run_op_ = Op::idle;
  std::uint32_t run_length_ = 0;
};

}  // namespace

Packer::Packer(const Captures& captures, int clients, bool hides, Memory& memory)
    : captures_(captures),
      usual_order_(memory.take<std::uint32_t>(captures.sheets().blocks())),
      pages_(captures.sheets(), hides ? 1 : clients, memory),
      queue_(memory.take<std::uint32_t>(captures.sheets().blocks())),
      queued_in_(memory.take<std::uint64_t>(captures.sheets().blocks())),
      encoder_(captures, clients, hides, memory),
      pieces_(memory.take<Page::Piece>(captures.sheets().blocks())) {}

void Packer::turn_over() {
  give_up();
  encoder_.clear(std::exchange(audience_, 0));
  pages_.clear(captures_.used_blocks().size());
  const Sheets& sheets = captures_.sheets();
  std::ranges::copy_if(
      captures_.used_blocks(),
      std::ranges::copy(sheets.versioned_blocks(), usual_order_.begin()).out,
      [&](std::uint32_t block) { return !sheets.block(block).sheet->is_versioned; });
}

[[gnu::flatten]] Page& Packer::write_page(int room_bytes, bool may_share) {
  const Feed& feed = *feed_;
  page_ = {.snapshot = feed.current(), .end = next_, .pieces = pieces_.first(0)};
  BitWriter writer(bytes_, room_bytes);
  DirectoryWriter directory(writer);
  for (; page_.end < end_; ++page_.end) {
    const std::uint32_t block = order_[page_.end];
    const bool is_empty = feed.cover(feed.current(), block).shown == 0;
    const Encoder::Encoding encoding =
        is_empty ? Encoder::Encoding{} : encoder_.encode(feed, block);
    if (writer.room() < encoding.bits + DirectoryWriter::most_bits(encoding.ages)) break;
    if (is_empty) {
      directory.add_empty(block);
    } else {
      directory.add(block, encoding);
    }
    add_piece(block, encoding.bits);
    page_.needs |= encoding.ages;
    if (encoding.bits == 0) continue;
    ++page_.coded_blocks;
    page_.newest_age = std::max(page_.newest_age, newest_of(encoding.ages));
    may_share = may_share && has_all_baselines(encoding.ages);
  }
  directory.finish();
  page_.ending = Ending(std::span(bytes_).first(writer.finish(bytes_)), false);
  // One that has had to make room for messages would leave the others' packets part empty.
  if (may_share && (page_.end == end_ || room_bytes >= least_shared_room_bytes))
    pages_.keep(next_, page_);
  return page_;
}

void Packer::add_piece(std::uint32_t block, int bits) {
  const Sheet* const sheet = captures_.sheets().block(block).sheet;
  std::span<Page::Piece>& pieces = page_.pieces;
  if (pieces.empty() || pieces.back().sheet != sheet ||
      pieces.back().first + pieces.back().count != block) {
    pieces = pieces_.first(pieces.size() + 1);
    pieces.back() = {block, 0, sheet, 0};
  }
  ++pieces.back().count;
  pieces.back().bits += bits;
  sheet->sent_bits += bits;
}

[[gnu::flatten]] void Packer::note_sent(const Page& page, std::int64_t sequence) {
  feed_->begin_packet(sequence);
  for (const Page::Piece& piece : page.pieces) feed_->add_blocks(piece.first, piece.count);
}

void Packer::apportion(FieldLog& fields) {
  pages_.count_copies();
  for (const Sheet& sheet : captures_.sheets().all()) {
    if (sheet.encoded_bits == 0 || !sheet.is_of_entities()) continue;
    std::int64_t rest_bits = std::exchange(sheet.sent_bits, 0);
    const double copies =
        static_cast<double>(rest_bits) / static_cast<double>(std::exchange(sheet.encoded_bits, 0));
    for (Sheet::Group& group : sheet.groups) {
      if (group.field == nullptr) continue;
      const auto bits = static_cast<std::int64_t>(
          copies * static_cast<double>(std::exchange(group.encoded_bits, 0)));
      fields.note_sent(group.field->number, bits);
      rest_bits -= bits;
    }
    fields.note_sent(fields.number_of(sheet.type), rest_bits);
  }
}

}  // namespace retcon::core
