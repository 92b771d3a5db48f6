#include "record/press.hpp"

// For the contexts that never allocate.
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "record/format.hpp"

namespace retcon::core {
namespace {

// A chunk is packed within a frame's time, and the slower levels gain little on so few bytes.
constexpr int compression_level = 1;

}  // namespace

std::uint64_t Press::max_packed_bytes(std::uint64_t raw_bytes) {
  return ZSTD_COMPRESSBOUND(raw_bytes);
}

Press::Press(std::uint64_t max_raw_bytes, Memory& memory)
    : packed_(memory.take<std::uint8_t>(max_packed_bytes(max_raw_bytes))) {
  const std::size_t size = ZSTD_estimateCCtxSize(compression_level);
  if (void* place = memory.take_bytes(size)) context_ = ZSTD_initStaticCCtx(place, size);
}

Bytes Press::pack(Bytes raw) {
  const std::size_t size =
      ZSTD_compressCCtx(static_cast<ZSTD_CCtx*>(context_), packed_.data(), packed_.size(),
                        raw.data(), raw.size(), compression_level);
  if (ZSTD_isError(size) != 0) return {};
  const std::size_t padded = std::max(size, raw.size() / Chunk::max_ratio + 1);
  std::ranges::fill(packed_.subspan(size, padded - size), 0);
  return packed_.first(padded);
}

Unpress::Unpress(Memory& memory) {
  const std::size_t size = ZSTD_estimateDCtxSize();
  if (void* place = memory.take_bytes(size)) context_ = ZSTD_initStaticDCtx(place, size);
}

bool Unpress::unpack(Bytes packed, std::span<std::uint8_t> raw) const {
  const std::size_t size = ZSTD_findFrameCompressedSize(packed.data(), packed.size());
  return ZSTD_isError(size) == 0 &&
         ZSTD_decompressDCtx(static_cast<ZSTD_DCtx*>(context_), raw.data(), raw.size(),
                             packed.data(), size) == raw.size();
}

}  // namespace retcon::core
