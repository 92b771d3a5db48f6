#include "snapshot/packer.hpp"

namespace retcon::core {
namespace {

// Merges neighbours that need no data into one instruction.
class DirectoryWriter {
 public:
  // For one more block and the end: two runs, a jump and the baselines.
  static int most_bits(Ages ages) { return 160 + 2 * width_of(ages); }

  explicit DirectoryWriter(BitWriter& writer) : writer_(writer) {}

  void add_empty(std::uint32_t block) { add_to_run(block, Op::empty); }

  void add(std::uint32_t block, const Encoder::Encoding& encoding) {
    const auto newest = [](Ages ages) { return std::countr_zero(ages); };
    if (encoding.bits > 0 ? encoding.ages != ages_ : newest(encoding.ages) != newest(ages_)) {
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

[[gnu::flatten]] void Packer::write(BitWriter& writer, std::int64_t sequence) {
  feed_->begin_packet(sequence);
  DirectoryWriter directory(writer);
  for (; next_ < end_; ++next_) {
    const std::uint32_t block = queue_[next_];
    const bool is_empty = feed_->cover(feed_->current(), block).shown == 0;
    const Encoder::Encoding encoding =
        is_empty ? Encoder::Encoding{} : encoder_.encode(*feed_, block);
    if (writer.room() < encoding.bits + DirectoryWriter::most_bits(encoding.ages)) break;
    if (is_empty) {
      directory.add_empty(block);
    } else {
      directory.add(block, encoding);
    }
    sheets_.block(block).sheet->sent_bits += encoding.bits;
    sent_blocks_ += encoding.bits > 0 ? 1 : 0;
    feed_->add_block(block);
  }
  directory.finish();
}

void Packer::apportion(FieldLog& fields) const {
  for (const Sheet& sheet : sheets_.all()) {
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
