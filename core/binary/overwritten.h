#pragma once

#include <string>

#include "core/model/entities.h"

namespace profconv {

// Without a build id, only its time gives away a binary that was overwritten in place, or rebuilt under the
// same inode number. If the file at `path` has the module's inode but is younger than the profile, this gives
// the module an inode that no file has.
void disown_if_overwritten(Module& module, const std::string& path, const std::string& profile_path);

}  // namespace profconv
