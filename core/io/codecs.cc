#include "core/io/codecs.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <new>
#include <vector>

#include "core/base/error.h"

namespace profconv {
namespace {

// ISA-L, liblzma and libbz2 name the fields of their stream structures alike.
template <class Stream>
class StreamCodec : public Codec {
 public:
  Step step(std::string_view input, char* output, size_t capacity) final {
    stream_.next_in = reinterpret_cast<decltype(stream_.next_in)>(const_cast<char*>(input.data()));
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<decltype(stream_.next_out)>(output);
    stream_.avail_out = capacity;
    const State state = run();
    // After an error, ISA-L's counts are meaningless.
    if (stream_.avail_in > input.size() || stream_.avail_out > capacity) return {0, 0, State::kDamaged};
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

class GzipCodec final : public StreamCodec<inflate_state> {
 public:
  GzipCodec() {
    isal_inflate_init(&stream_);
    stream_.crc_flag = ISAL_GZIP;
  }

 private:
  State run() override {
    // The caller offers a whole header, so one that is still incomplete has no end.
    const bool is_sound = isal_inflate(&stream_) >= 0 && stream_.wrapper_flag != 0;
    return state_of(is_sound && stream_.block_state == ISAL_BLOCK_FINISH, is_sound);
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
  constexpr size_t kMostAtOnce = size_t{1} << 30;
  std::vector<uint8_t> tables(ISAL_DEF_LVL1_DEFAULT);
  std::vector<uint8_t> room(size_t{256} << 10);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->gzip_flag = IGZIP_GZIP;
  std::string packed;
  while (stream->internal_state.state != ZSTATE_END) {
    const size_t offered = std::min(bytes.size(), kMostAtOnce);
    stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
    stream->avail_in = offered;
    stream->end_of_stream = offered == bytes.size() ? 1 : 0;
    stream->next_out = room.data();
    stream->avail_out = room.size();
    if (isal_deflate(stream.get()) != COMP_OK) throw Error("gzip compression failed");
    bytes.remove_prefix(offered - stream->avail_in);
    packed.append(reinterpret_cast<const char*>(room.data()), room.size() - stream->avail_out);
  }
  return packed;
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
