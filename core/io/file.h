#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace profconv {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A whole file, mapped for reading.
class MappedFile {
 public:
  MappedFile(int descriptor, size_t size, std::string_view name);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }
  // Gives the pages within `part` back to the system. They are read again if touched.
  void release(std::string_view part) const;

 private:
  std::string_view bytes_;
};

// A new file in $TMPDIR that has no name. Throws with `subject`.
Descriptor open_unnamed_file(std::string_view subject);

// Throws with `name` unless every byte is written.
void write_all(int descriptor, std::string_view bytes, std::string_view name);

// Whether `path` lies in /proc, /sys or the like, where reading can block, consume or touch a device.
bool is_kernel_interface(const std::string& path);
// Opens a path that a profile named: only a regular file, and only for reading. Invalid on failure.
Descriptor open_regular_file(const std::string& path);

// Makes open_regular_file() call `opener` instead. Fuzzers use it to keep inputs off the file system.
void set_regular_file_opener(Descriptor (*opener)(const std::string& path));

// open_regular_file(), mapped. Null on failure.
std::shared_ptr<const MappedFile> map_regular_file(const std::string& path);

}  // namespace profconv
