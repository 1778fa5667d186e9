#include "core/binary/this_machine.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#include "core/io/file.h"

namespace profconv::this_machine {

const std::string& os_release() {
  static const std::string release = [] {
    utsname names{};
    uname(&names);
    return std::string(names.release);
  }();
  return release;
}

const std::string& kernel_build_id() {
  static const std::string id = build_id_in_notes(read_file("/sys/kernel/notes"));
  return id;
}

std::string kernel_module_build_id(const std::string& name) {
  return build_id_in_notes(read_file("/sys/module/" + name + "/notes/.note.gnu.build-id"));
}

ElfPointer vdso() {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  // The section headers come last.
  const size_t size = header->e_shoff + size_t{header->e_shnum} * header->e_shentsize;
  return ElfImage::parse({reinterpret_cast<const char*>(header), size}, nullptr, "[vdso]");
}

std::string read_file(const std::string& path) {
  std::string text;
  const Descriptor file = open_regular_file(path);
  std::array<char, size_t{64} << 10> buffer;
  for (ssize_t size = 0; file && (size = read(file.get(), buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), size);
  }
  return text;
}

}  // namespace profconv::this_machine
