#include "core/io/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>

#include "core/base/error.h"
#include "core/io/codecs.h"

namespace profconv {
namespace {

constexpr int kPipeBytes = 1 << 20;

std::array<std::atomic<const char*>, 256> temporary_paths;

void replace_temporary(const char* old_path, const char* new_path) {
  for (auto& slot : temporary_paths) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

// The file that a chain of links ends in, which need not exist yet.
std::filesystem::path link_target(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMostLinks; ++i) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

void remove_temporary_outputs() {
  for (const auto& slot : temporary_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
}

Output::Output(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {}

Output::Output(const std::string& path) : Output(STDOUT_FILENO, "standard output") {
  if (path != "-" && path != "/dev/stdout") {
    name_ = path;
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
      file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    } else if (!exists || access(path.c_str(), W_OK) == 0) {
      open_temporary(path);
      if (exists && file_) fchmod(file_.get(), old.st_mode & ACCESSPERMS);
    }
    if (!file_) throw Error::from_errno(path);
    descriptor_ = file_.get();
  }
  if (path.ends_with(".zst")) {
    compressor_ = make_zstd_compressor();
  } else if (path.ends_with(".gz")) {
    use_gzip();
  }
  // A larger pipe lets both ends work in long turns. Anything but a pipe refuses, harmlessly.
  fcntl(descriptor_, F_SETPIPE_SZ, kPipeBytes);
}

void Output::open_temporary(const std::string& path) {
  const std::filesystem::path target = link_target(path);
  final_path_ = target;
  for (int attempt = 0; !file_; ++attempt) {
    temporary_path_ = target.parent_path() / fmt::format(".profconv-{}-{}.tmp", getpid(), attempt);
    file_ = Descriptor(open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    if (!file_ && errno != EEXIST) {
      temporary_path_.clear();
      return;
    }
  }
  replace_temporary(nullptr, temporary_path_.c_str());
}

Output::~Output() {
  if (temporary_path_.empty()) return;
  unlink(temporary_path_.c_str());
  replace_temporary(temporary_path_.c_str(), nullptr);
}

void Output::vprint(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format, args);
  write({text.data(), text.size()});
}

void Output::use_gzip() {
  if (!compressor_) compressor_ = make_gzip_compressor();
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

void Output::send(bool is_last) {
  job_.wait();
  sending_.swap(buffer_);
  buffer_.clear();
  const auto work = [this, is_last] {
    std::string packed;
    if (compressor_) compressor_->add(sending_, is_last, packed);
    write_all(descriptor_, compressor_ ? packed : sending_, name_);
  };
  // With one thread, a job would put the bytes off until the next buffer is full.
  if (is_last || thread_count() == 1) return work();
  job_ = Job(work);
}

void Output::commit() {
  send(true);
  // Network file systems report a full disk only on close.
  if (file_ && close(file_.release()) != 0) throw Error::from_errno(name_);
  if (temporary_path_.empty()) return;
  if (rename(temporary_path_.c_str(), final_path_.c_str()) != 0) throw Error::from_errno(name_);
  replace_temporary(temporary_path_.c_str(), nullptr);
  temporary_path_.clear();
}

}  // namespace profconv
