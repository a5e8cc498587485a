#include "reader/scan/scan.h"

#include "reader/scan/slicer.h"

namespace pq {
namespace {

class SinkTask final : public Task {
 public:
  SinkTask(std::unique_ptr<Task> slice, const std::function<void(const Batch&)>& sink)
      : slice_(std::move(slice)), sink_(sink) {}

  bool step(Batch& batch) override {
    const bool has_more = slice_->step(batch);
    if (batch.rows != 0) sink_(batch);
    batch.reset();
    return has_more;
  }
  size_t held_bytes() const override { return slice_->held_bytes(); }

 private:
  std::unique_ptr<Task> slice_;
  const std::function<void(const Batch&)>& sink_;
};

}  // namespace

void scan_into(std::shared_ptr<const Table> table, ScanRequest request, const Interrupt& interrupt,
               const std::function<void(const Batch&)>& sink) {
  const MemoryReuse memory_reuse;
  const auto plan = std::make_shared<ScanPlan>(std::move(table), std::move(request));
  Slicer slicer(plan);
  const auto next_task = [&]() -> std::unique_ptr<Task> {
    std::unique_ptr<Task> slice = slicer.next();
    return slice ? std::make_unique<SinkTask>(std::move(slice), sink) : nullptr;
  };
  Batch never_filled;
  ReadAhead(next_task, useful_threads(*plan), interrupt).next(never_filled);
}

Scan::Scan(std::shared_ptr<const Table> table, ScanRequest request, const Interrupt& interrupt)
    : plan_(std::make_shared<ScanPlan>(std::move(table), std::move(request))),
      read_ahead_([slicer = Slicer(plan_)]() mutable { return slicer.next(); },
                  useful_threads(*plan_), interrupt) {}

}  // namespace pq
