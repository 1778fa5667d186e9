#include "transforms/filter/spool.h"

#include <cstring>

#include "core/io/input.h"

namespace profconv {
namespace {

constexpr std::string_view kName = "the temporary file for --time";

}  // namespace

Spool::Spool() : file_(open_unnamed_file(kName)), output_(file_.get(), std::string(kName)) {}

void Spool::add(const Batch& batch) {
  const std::string_view bytes(reinterpret_cast<const char*>(batch.rows.data()),
                               batch.rows.size() * sizeof(Sample));
  output_.write(bytes);
  size_ += bytes.size();
}

void Spool::replay(const std::function<void(Batch&)>& consume) {
  output_.commit();
  Input input(std::make_shared<MappedFile>(file_.get(), size_, kName), std::string(kName));
  for (Batch batch; !input.at_end();) {
    const std::string_view bytes = input.peek_all().substr(0, Batch::kUsualRows * sizeof(Sample));
    batch.rows.resize(bytes.size() / sizeof(Sample));
    std::memcpy(batch.rows.data(), bytes.data(), bytes.size());
    input.advance(bytes.size());
    consume(batch);
  }
}

}  // namespace profconv
