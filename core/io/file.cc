#include "core/io/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/paths.h"

namespace profconv {
namespace {

bool tells_of_kernel_code(std::string_view path) {
  const std::string_view name = base_name(path);
  return name == "kallsyms" || name == "notes" || name == ".note.gnu.build-id";
}

Descriptor open_from_file_system(const std::string& path) {
  // Opening a device can have effects, so look first; and look again, since the path may have changed.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return Descriptor();
  if (is_kernel_interface(path) && !tells_of_kernel_code(path)) return Descriptor();
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return Descriptor();
  return file;
}

Descriptor (*regular_file_opener)(const std::string&) = open_from_file_system;

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

MappedFile::MappedFile(int descriptor, size_t size, std::string_view name) {
  if (size == 0) return;
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) throw Error::from_errno(name);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::release(std::string_view part) const {
  const auto page = static_cast<uintptr_t>(getpagesize());
  const auto start = reinterpret_cast<uintptr_t>(part.data());
  const uintptr_t first = start & ~(page - 1);
  const uintptr_t last = (start + part.size()) & ~(page - 1);
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
}

Descriptor open_unnamed_file(std::string_view subject) {
  std::string path = std::filesystem::temp_directory_path() / "profconv-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file || unlink(path.c_str()) != 0) throw Error::from_errno(subject);
  return file;
}

void write_all(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) throw Error::from_errno(name);
    bytes.remove_prefix(written);
  }
}

bool is_kernel_interface(const std::string& path) {
  constexpr std::array kKinds = {PROC_SUPER_MAGIC, SYSFS_MAGIC, DEBUGFS_MAGIC, TRACEFS_MAGIC,
                                 CGROUP2_SUPER_MAGIC};
  struct statfs system {};
  return statfs(path.c_str(), &system) == 0 && std::ranges::count(kKinds, system.f_type) > 0;
}

Descriptor open_regular_file(const std::string& path) { return regular_file_opener(path); }

void set_regular_file_opener(Descriptor (*opener)(const std::string&)) { regular_file_opener = opener; }

std::shared_ptr<const MappedFile> map_regular_file(const std::string& path) {
  const Descriptor file = open_regular_file(path);
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return nullptr;
  try {
    return std::make_shared<MappedFile>(file.get(), status.st_size, path);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace profconv
