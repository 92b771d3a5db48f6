// Takes a recording apart, and puts it together again with any contents.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace retcon::test {

using File = std::vector<std::byte>;

// As docs/recordings.md gives it.
inline constexpr std::size_t preamble_bytes = 12;
struct BlockHeader {
  std::uint32_t kind;
  std::uint32_t count;
  std::int64_t first;
  std::uint32_t raw_bytes;
  std::uint32_t packed_bytes;
  std::uint32_t packed_checksum;
  std::uint32_t checksum;
};

struct Block {
  BlockHeader header;
  File raw;
  std::size_t end;  // in the file
};

inline std::vector<Block> blocks_of(const File& file) {
  std::vector<Block> blocks;
  for (std::size_t at = preamble_bytes; at < file.size(); at = blocks.back().end) {
    Block& block = blocks.emplace_back();
    std::memcpy(&block.header, &file[at], sizeof block.header);
    block.end = at + sizeof block.header + block.header.packed_bytes;
    block.raw.resize(block.header.raw_bytes);
    const std::byte* packed = file.data() + at + sizeof block.header;
    if (block.raw.empty()) continue;
    ZSTD_decompress(block.raw.data(), block.raw.size(), packed,
                    ZSTD_findFrameCompressedSize(packed, block.header.packed_bytes));
  }
  return blocks;
}

// With checksums that hold.
inline File forged(const File& original, const std::vector<Block>& blocks) {
  File file(original.begin(), original.begin() + preamble_bytes);
  for (auto [header, raw, end] : blocks) {
    File packed(ZSTD_compressBound(raw.size()));
    packed.resize(ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), 1));
    header.packed_bytes = static_cast<std::uint32_t>(packed.size());
    header.packed_checksum = static_cast<std::uint32_t>(XXH3_64bits(packed.data(), packed.size()));
    header.checksum = static_cast<std::uint32_t>(XXH3_64bits(&header, sizeof header - 4));
    const std::span bytes = std::as_bytes(std::span(&header, 1));
    file.insert(file.end(), bytes.begin(), bytes.end());
    file.insert(file.end(), packed.begin(), packed.end());
  }
  return file;
}

}  // namespace retcon::test
