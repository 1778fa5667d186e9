#include "core/model/stack_memo.h"
#include "transforms/implicit.h"

namespace profconv {
namespace {

class InlineRemover final : public Stage {
 public:
  Needs needs() const override { return Needs::nothing(); }
  bool accepts_graphs() const override { return true; }

  void consume(Batch& batch) override {
    if (profile().symbol_options().no_inline && has_inline_frames()) {
      for (Sample& row : batch.rows) {
        row.stack = stacks_.get(profile(), row.stack, [&](StackId parent, LocationId location) {
          return profile().add_stack(parent, outermost(location));
        });
      }
    }
    emit(batch);
  }

 private:
  // Spares recordings, which have none, a second copy of every stack.
  bool has_inline_frames() {
    for (; scanned_ < profile().location_count(); ++scanned_) {
      if (profile().frames(LocationId{scanned_}).size() > 1) return true;
    }
    return false;
  }

  LocationId outermost(LocationId id) {
    const Location location = profile().location(id);
    if (location.frames.size() <= 1) return id;
    return profile().add_location(location.module, location.offset, location.frames.first(1));
  }

  StackMemo<StackId> stacks_;
  uint32_t scanned_ = 0;
};

}  // namespace

std::unique_ptr<Stage> make_inline_remover() { return std::make_unique<InlineRemover>(); }

}  // namespace profconv
