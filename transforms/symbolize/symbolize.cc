#include "core/model/stack_memo.h"
#include "core/pipeline/verb.h"
#include "transforms/implicit.h"

namespace profconv {
namespace {

class Symbolizer final : public Stage {
 public:
  Needs needs() const override { return Needs::nothing(); }
  bool accepts_graphs() const override { return true; }

  void consume(Batch& batch) override {
    for (const Sample& row : batch.rows) {
      seen_.get(profile(), row.stack, [&](bool, LocationId location) {
        if (profile().frames(location).empty()) name_by_address(location);
        return true;
      });
    }
    emit(batch);
  }

 private:
  void name_by_address(LocationId id) {
    const Location location = profile().location(id);
    const std::string name = location.module == ModuleId::kNone
                                 ? fmt::format("{:#x}", location.offset)
                                 : fmt::format("{}+{:#x}", profile().dso(location.module), location.offset);
    const Frame frame{profile().add_function(
        {.name = profile().add_string(name), .module = location.module, .kind = FunctionKind::kUnbounded})};
    profile().name_location(id, {&frame, 1});
  }

  StackMemo<bool> seen_;
};

}  // namespace

std::unique_ptr<Stage> make_symbolizer(Needs::Names /*when*/) { return std::make_unique<Symbolizer>(); }

}  // namespace profconv
