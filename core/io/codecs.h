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

// One whole member or frame. Several in a row are a valid file too.
std::string gzip_compress(std::string_view bytes);
std::string zstd_compress(std::string_view bytes);

}  // namespace profconv
