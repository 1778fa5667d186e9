#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace profconv {

// One face for the decompression libraries. A codec reads one member (or frame, or stream) of its format.
class Codec {
 public:
  enum class State { kGoing, kEnded, kDamaged };
  struct Step {
    size_t consumed;
    size_t produced;
    State state;
  };

  virtual ~Codec() = default;
  // Both sizes must fit in 32 bits.
  virtual Step step(std::string_view input, char* output, size_t capacity) = 0;
};

std::unique_ptr<Codec> make_gzip_codec();
std::unique_ptr<Codec> make_zstd_codec();
std::unique_ptr<Codec> make_xz_codec();
std::unique_ptr<Codec> make_bzip2_codec();

// Writes one member or frame, from pieces of less than 4 GiB.
class Compressor {
 public:
  virtual ~Compressor() = default;
  // Appends to `packed`.
  virtual void add(std::string_view piece, bool is_last, std::string& packed) = 0;
};

std::unique_ptr<Compressor> make_gzip_compressor();
std::unique_ptr<Compressor> make_zstd_compressor();

}  // namespace profconv
