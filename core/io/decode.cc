#include "core/io/decode.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/io/codecs.h"

namespace profconv {
namespace {

using namespace std::string_view_literals;

// Turns a codec's steps into a producer, and tells a proper end from a cut or a fault.
class Decoding {
 public:
  Decoding(std::shared_ptr<Input> input, std::string_view codec_name, std::unique_ptr<Codec> (*make)())
      : input_(std::move(input)), codec_name_(codec_name), make_(make) {}

  size_t produce(char* buffer, size_t capacity) {
    capacity = std::min(capacity, kMostAtOnce);
    while (true) {
      if (is_damaged_) fail("is damaged");
      const std::string_view ahead = input_->peek(codec_ ? 1 : kLongestHeader).substr(0, kMostAtOnce);
      if (!codec_) {
        // Tapes and block devices pad files with zeros.
        if (ahead.find_first_not_of('\0') == std::string_view::npos) {
          if (input_->skip(ahead.size()) == 0) return 0;
          continue;
        }
        codec_ = make_();
      }
      const Codec::Step step = codec_->step(ahead, buffer, capacity);
      input_->advance(step.consumed);
      produced_ += step.produced;
      is_damaged_ = step.state == Codec::State::kDamaged;
      if (step.state == Codec::State::kEnded) codec_.reset();
      // Measured against the file itself, since layers multiply.
      if (limits::expands_too_much(input_->progress().first, produced_)) {
        throw Error(fmt::format("{}: the {} data exceeds the limit of {}-fold expansion", input_->name(),
                                codec_name_, limits::kExpansionRatio));
      }
      if (step.produced > 0) return step.produced;
      if (step.consumed == 0 && step.state == Codec::State::kGoing) fail("is cut short");
    }
  }

 private:
  // ISA-L wants a member's header in one piece.
  static constexpr size_t kLongestHeader = size_t{68} << 10;
  static constexpr size_t kMostAtOnce = size_t{1} << 20;

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error::damage(
        fmt::format("{}: offset {}: the {} data {}", input_->name(), input_->offset(), codec_name_, problem));
  }

  std::shared_ptr<Input> input_;
  std::string_view codec_name_;
  std::unique_ptr<Codec> (*make_)();
  std::unique_ptr<Codec> codec_;  // Null between the members of a file.
  uint64_t produced_ = 0;
  bool is_damaged_ = false;
};

template <std::unique_ptr<Codec> (*make)()>
Input decompress(Input input, std::string_view codec_name) {
  auto origin = std::make_shared<Input>(std::move(input));
  auto decoding = std::make_shared<Decoding>(origin, codec_name, make);
  return {[decoding](char* buffer, size_t capacity) { return decoding->produce(buffer, capacity); },
          origin->name(), origin};
}

Input from_utf16(Input input, std::string_view codec_name) {
  const std::string_view wide = input.peek_all();
  auto text = std::make_shared<std::string>(wide.size() * 2, '\0');
  char* from = const_cast<char*>(wide.data());
  char* to = text->data();
  size_t from_left = wide.size();
  size_t to_left = text->size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  if (iconv(converter.get(), &from, &from_left, &to, &to_left) == SIZE_MAX) {
    throw Error(fmt::format("{}: offset {}: invalid {}", input.name(), from - wide.data(), codec_name));
  }
  text->resize(to - text->data());
  return {[text, at = size_t{0}](char* buffer, size_t capacity) mutable {
            const size_t size = text->copy(buffer, capacity, at);
            at += size;
            return size;
          },
          input.name()};
}

Input without_mark(Input input, std::string_view /*codec_name*/) {
  input.advance(3);
  return input;
}

struct Magic {
  std::string_view bytes;
  std::string_view name;
  Input (*decode)(Input, std::string_view name);
};

constexpr std::array<Magic, 7> kMagics = {{
    {"\x1f\x8b\x08", "gzip", decompress<make_gzip_codec>},
    {"\x28\xb5\x2f\xfd", "zstd", decompress<make_zstd_codec>},
    {"\xfd\x37\x7a\x58\x5a\x00"sv, "xz", decompress<make_xz_codec>},
    {"BZh", "bzip2", decompress<make_bzip2_codec>},
    {"\xff\xfe", "UTF-16", from_utf16},
    {"\xfe\xff", "UTF-16", from_utf16},
    {"\xef\xbb\xbf", "UTF-8", without_mark},
}};

}  // namespace

Input decoded(Input input) {
  constexpr int kMostLayers = 4;
  constexpr size_t kLongestMagic = 6;
  for (int layer = 0; layer < kMostLayers; ++layer) {
    const std::string_view head = input.peek(kLongestMagic);
    const auto* magic =
        std::ranges::find_if(kMagics, [&](const Magic& m) { return head.starts_with(m.bytes); });
    if (magic == kMagics.end()) break;
    input = magic->decode(std::move(input), magic->name);
  }
  return input;
}

}  // namespace profconv
