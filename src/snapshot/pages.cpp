#include "snapshot/pages.hpp"

namespace retcon::core {
namespace {

constexpr int pages_per_block = 6;

}  // namespace

Pages::Pages(const Sheets& sheets, int clients, Memory& memory)
    : shelves_(memory.take<Variants<Page>>(sheets.blocks())) {
  const std::uint64_t variants = std::clamp(clients - 1, 0, pages_per_block);
  pages_ = memory.take<Page>(variants * (sheets.blocks() + 4));
  pieces_ = memory.take<Page::Piece>(3 * pages_.size());
  bytes_ = memory.take<std::uint8_t>(variants * (2 * sheets.frame_words() + 2048));
}

void Pages::clear(std::size_t places) {
  page_count_ = piece_count_ = byte_count_ = 0;
  std::fill_n(shelves_.begin(), places, Variants<Page>());
}

void Pages::count_copies() {
  for (Page& page : pages_.first(page_count_)) {
    for (const Page::Piece& piece : page.pieces)
      piece.sheet->sent_bits += std::int64_t{piece.bits} * page.copies;
    page.copies = 0;
  }
}

void Pages::keep(std::size_t place, const Page& page) {
  const std::span<const std::uint8_t> bytes = page.ending.bytes();
  const std::size_t size = Ending::room_before + bytes.size() + Ending::room_after;
  if (page_count_ == pages_.size() || piece_count_ + page.pieces.size() > pieces_.size() ||
      byte_count_ + size > bytes_.size()) {
    return;
  }
  Page& kept = pages_[page_count_++] = page;
  kept.pieces = pieces_.subspan(piece_count_, page.pieces.size());
  std::ranges::copy(page.pieces, kept.pieces.begin());
  piece_count_ += page.pieces.size();
  const std::span copy = bytes_.subspan(byte_count_ + Ending::room_before, bytes.size());
  std::copy_n(bytes.data(), bytes.size(), copy.data());
  kept.ending = Ending(copy, true);
  byte_count_ += size;
  shelves_[place].add(kept);
}

}  // namespace retcon::core
