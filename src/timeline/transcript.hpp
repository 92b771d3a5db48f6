#pragma once

#include "wire/bytes.hpp"

namespace retcon::core {

// What a server's tick took in besides inputs, in order. A recording server writes it, and a
// playback reads it in place of the clients and the history that it does not have.
class Transcript {
 public:
  enum class Item : std::uint8_t { edits = 1, shot, request, ruling, claims, receipt };

  void write_to(ByteWriter& writer) { writer_ = &writer; }
  void read_from(Bytes bytes) {
    reader_ = ByteReader(bytes);
    is_reading_ = true;
  }
  void close() { *this = {}; }
  [[nodiscard]] bool is_writing() const { return writer_ != nullptr; }

  // Does nothing unless it is writing.
  template <class Describe>
  void write(Item item, Describe describe) {
    if (writer_ == nullptr) return;
    writer_->raw(static_cast<std::uint8_t>(item));
    const std::size_t start = writer_->begin_record();
    describe(*writer_);
    writer_->end_record(start);
  }

  // Returns false, having read nothing, unless it is reading and that is the next item.
  template <class Describe>
  bool read(Item item, Describe describe) {
    if (!is_reading_ || reader_.rest().empty() || Item{reader_.rest()[0]} != item) return false;
    reader_.take(1);
    ByteReader record(reader_.record());
    describe(record);
    return true;
  }

  // A step that has diverged may not ask what the recorded one did.
  void skip_to(Item item) {
    while (!reader_.rest().empty() && Item{reader_.rest()[0]} != item) {
      reader_.take(1);
      reader_.record();
    }
  }

 private:
  ByteWriter* writer_ = nullptr;
  ByteReader reader_;
  bool is_reading_ = false;
};

}  // namespace retcon::core
