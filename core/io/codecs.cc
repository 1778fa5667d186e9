#include "core/io/codecs.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <array>
#include <new>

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

constexpr size_t kRoomBytes = size_t{128} << 10;

class GzipCompressor final : public Compressor {
 public:
  GzipCompressor() {
    isal_deflate_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = tables_.size();
    stream_.gzip_flag = IGZIP_GZIP;
  }

  void add(std::string_view piece, bool is_last, std::string& packed) override {
    stream_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(piece.data()));
    stream_.avail_in = piece.size();
    stream_.end_of_stream = is_last ? 1 : 0;
    while (is_last ? stream_.internal_state.state != ZSTATE_END : stream_.avail_in > 0) {
      stream_.next_out = room_.data();
      stream_.avail_out = room_.size();
      if (isal_deflate(&stream_) != COMP_OK) throw Error("gzip compression failed");
      packed.append(reinterpret_cast<const char*>(room_.data()), room_.size() - stream_.avail_out);
    }
  }

 private:
  isal_zstream stream_{};
  std::array<uint8_t, ISAL_DEF_LVL1_DEFAULT> tables_{};
  std::array<uint8_t, kRoomBytes> room_{};
};

class ZstdCompressor final : public Compressor {
 public:
  ZstdCompressor() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void add(std::string_view piece, bool is_last, std::string& packed) override {
    ZSTD_inBuffer from{piece.data(), piece.size(), 0};
    for (size_t unflushed = 1; is_last ? unflushed > 0 : from.pos < from.size;) {
      ZSTD_outBuffer to{room_.data(), room_.size(), 0};
      unflushed = ZSTD_compressStream2(context_.get(), &to, &from, is_last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(unflushed) != 0) throw std::bad_alloc();
      packed.append(room_.data(), to.pos);
    }
  }

 private:
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::array<char, kRoomBytes> room_{};
};

}  // namespace

std::unique_ptr<Codec> make_gzip_codec() { return std::make_unique<GzipCodec>(); }
std::unique_ptr<Codec> make_zstd_codec() { return std::make_unique<ZstdCodec>(); }
std::unique_ptr<Codec> make_xz_codec() { return std::make_unique<XzCodec>(); }
std::unique_ptr<Codec> make_bzip2_codec() { return std::make_unique<Bzip2Codec>(); }

std::unique_ptr<Compressor> make_gzip_compressor() { return std::make_unique<GzipCompressor>(); }
std::unique_ptr<Compressor> make_zstd_compressor() { return std::make_unique<ZstdCompressor>(); }

}  // namespace profconv
