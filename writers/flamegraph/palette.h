#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profconv::flamegraph {

enum class FrameKind : uint8_t { kProgram, kInlined, kLibrary, kKernel, kJit, kUnknown, kCommand };
constexpr int kFrameKinds = 7;

std::string_view name_of(FrameKind kind);

// Colours are "#rrggbb", and light enough for dark text.
std::string colour_of(FrameKind kind);
// A shade of the kind's colour that depends on nothing but the name.
std::string colour_of(FrameKind kind, std::string_view name);
// From blue at -1 over grey to red at 1.
std::string colour_of_change(double change);

}  // namespace profconv::flamegraph
