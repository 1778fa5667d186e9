#include "core/binary/overwritten.h"

#include <sys/stat.h>

#include <tuple>

namespace profconv {

void disown_if_overwritten(Module& module, const std::string& path, const std::string& profile_path) {
  struct stat binary {};
  struct stat profile {};
  if (module.inode == 0 || stat(path.c_str(), &binary) != 0 || binary.st_ino != module.inode ||
      stat(profile_path.c_str(), &profile) != 0 || !S_ISREG(profile.st_mode)) {
    return;
  }
  if (std::tie(binary.st_mtim.tv_sec, binary.st_mtim.tv_nsec) >
      std::tie(profile.st_mtim.tv_sec, profile.st_mtim.tv_nsec)) {
    module.device = binary.st_dev;
    module.inode = UINT64_MAX;
  }
}

}  // namespace profconv
