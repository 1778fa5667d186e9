#include "core/io/codecs.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <new>

namespace profconv {
namespace {

// zlib, liblzma and libbz2 name the fields of their stream structures alike.
template <class Stream>
class StreamCodec : public Codec {
 public:
  Step step(std::string_view input, char* output, size_t capacity) final {
    stream_.next_in = reinterpret_cast<decltype(stream_.next_in)>(const_cast<char*>(input.data()));
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<decltype(stream_.next_out)>(output);
    stream_.avail_out = capacity;
    const State state = run();
    return {input.size() - stream_.avail_in, capacity - stream_.avail_out, state};
  }

 protected:
  virtual State run() = 0;
  static State state_of(bool has_ended, bool is_sound) {
    if (has_ended) return State::kEnded;
    return is_sound ? State::kGoing : State::kDamaged;
  }

  Stream stream_{};
};

class GzipCodec final : public StreamCodec<z_stream> {
 public:
  GzipCodec() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipCodec() override { inflateEnd(&stream_); }

 private:
  State run() override {
    const int result = inflate(&stream_, Z_NO_FLUSH);
    return state_of(result == Z_STREAM_END, result == Z_OK || result == Z_BUF_ERROR);
  }
};

class XzCodec final : public StreamCodec<lzma_stream> {
 public:
  XzCodec() {
    constexpr uint64_t kMostMemory = uint64_t{1} << 30;
    if (lzma_stream_decoder(&stream_, kMostMemory, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~XzCodec() override { lzma_end(&stream_); }

 private:
  State run() override {
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    return state_of(result == LZMA_STREAM_END, result == LZMA_OK || result == LZMA_BUF_ERROR);
  }
};

class Bzip2Codec final : public StreamCodec<bz_stream> {
 public:
  Bzip2Codec() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Codec() override { BZ2_bzDecompressEnd(&stream_); }

 private:
  State run() override {
    const int result = BZ2_bzDecompress(&stream_);
    return state_of(result == BZ_STREAM_END, result == BZ_OK);
  }
};

class ZstdCodec final : public Codec {
 public:
  Step step(std::string_view input, char* output, size_t capacity) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output, capacity, 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(result) != 0) return {from.pos, to.pos, State::kDamaged};
    return {from.pos, to.pos, result == 0 ? State::kEnded : State::kGoing};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

std::unique_ptr<Codec> make_gzip_codec() { return std::make_unique<GzipCodec>(); }
std::unique_ptr<Codec> make_zstd_codec() { return std::make_unique<ZstdCodec>(); }
std::unique_ptr<Codec> make_xz_codec() { return std::make_unique<XzCodec>(); }
std::unique_ptr<Codec> make_bzip2_codec() { return std::make_unique<Bzip2Codec>(); }

std::string gzip_compress(std::string_view bytes) {
  constexpr int kFastestLevel = 1;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kFastestLevel), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const size_t bound = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto room = std::make_unique_for_overwrite<char[]>(bound);
  return {room.get(),
          libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), room.get(), bound)};
}

std::string zstd_compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const size_t bound = ZSTD_compressBound(bytes.size());
  const auto room = std::make_unique_for_overwrite<char[]>(bound);
  const size_t size = ZSTD_compress2(context.get(), room.get(), bound, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return {room.get(), size};
}

}  // namespace profconv
