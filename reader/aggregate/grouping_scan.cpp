#include "reader/aggregate/grouping_scan.h"

#include <chrono>

#include "reader/aggregate/pipeline.h"

namespace pq {

// One thread's place in the scan. It can be left after any step, for any thread to take up.
class GroupingScan::Scanner {
 public:
  explicit Scanner(GroupingScan& scan)
      : scan_(scan), pipeline_(scan.query_), values_(scan.query_.program) {}

  bool is_finished() const { return is_finished_; }

  void step() {
    if (const Frame* rows = pipeline_.next()) {
      if (rows->rows != 0) add(*rows);
      return;
    }
    if (!slice_) slice_ = scan_.next_slice();
    if (slice_) {
      read_batch();
    } else {
      is_finished_ = true;
    }
  }

  std::unique_ptr<GroupTable> take_groups() {
    counted_bytes_ = 0;
    return std::move(groups_);
  }

 private:
  void read_batch() {
    batch_.reset();
    if (!slice_->step(batch_)) slice_.reset();
    if (batch_.rows == 0) return;
    scan_.times_.prepare(batch_);
    frame_.rows = batch_.rows;
    frame_.inputs.clear();
    for (const Vector& column : batch_.columns) {
      frame_.inputs.push_back(column.size() != 0 ? &column : nullptr);
    }
    pipeline_.start(frame_);
  }

  void add(const Frame& rows) {
    if (!groups_) groups_ = std::make_unique<GroupTable>(scan_.query_);
    values_.start(rows);
    groups_->add(values_, rows.rows, batch_.position(0));
    const size_t bytes = groups_->bytes();
    if (bytes == counted_bytes_) return;
    const size_t total = scan_.bytes_ += bytes - std::exchange(counted_bytes_, bytes);
    if (total > scan_.max_bytes_) scan_.must_stop_ = true;
  }

  GroupingScan& scan_;
  std::unique_ptr<SliceTask> slice_;
  Batch batch_;
  Frame frame_;
  Pipeline pipeline_;
  Evaluator values_;
  std::unique_ptr<GroupTable> groups_;
  size_t counted_bytes_ = 0;
  bool is_finished_ = false;
};

GroupingScan::GroupingScan(std::shared_ptr<const Table> table, ScanRequest request,
                           const AggregateQuery& query, const StoredTimes& times)
    : query_(query),
      times_(times),
      plan_(std::make_shared<ScanPlan>(std::move(table), std::move(request))),
      slicer_(plan_) {}

GroupingScan::~GroupingScan() = default;

bool GroupingScan::is_finished() const {
  return !has_slices_ && std::ranges::all_of(scanners_, &Scanner::is_finished);
}

std::unique_ptr<SliceTask> GroupingScan::next_slice() {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<SliceTask> slice = slicer_.next();
  has_slices_ = slice != nullptr;
  return slice;
}

// Those that an earlier run left come first.
GroupingScan::Scanner* GroupingScan::take_scanner() {
  const std::lock_guard lock(mutex_);
  if (scanners_taken_ == scanners_.size()) {
    if (!has_slices_) return nullptr;
    scanners_.push_back(std::make_unique<Scanner>(*this));
  }
  return scanners_[scanners_taken_++].get();
}

void GroupingScan::note_failure() {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  must_stop_ = true;
}

void GroupingScan::work(const std::function<void()>& between_steps) {
  try {
    for (Scanner* scanner = nullptr; !must_stop_ && (scanner = take_scanner()) != nullptr;) {
      while (!must_stop_ && !scanner->is_finished()) {
        between_steps();
        scanner->step();
      }
    }
  } catch (...) {
    note_failure();
  }
}

GroupTables GroupingScan::run(size_t max_bytes, const Interrupt& interrupt) {
  constexpr auto interrupt_period = std::chrono::milliseconds(5);
  max_bytes_ = max_bytes;
  bytes_ = 0;
  must_stop_ = false;
  scanners_taken_ = 0;
  Workers workers(useful_threads(*plan_), [&] {
    std::unique_lock lock(mutex_);
    ++working_;
    lock.unlock();
    work([] {});
    lock.lock();
    --working_;
    worker_ended_.notify_one();
  });
  const auto has_slices = [&] {
    const std::lock_guard lock(mutex_);
    return has_slices_;
  };
  work([&] {
    interrupt.check();
    if (has_slices()) workers.top_up();
  });
  const auto have_ended = [&] {
    std::unique_lock lock(mutex_);
    return worker_ended_.wait_for(lock, interrupt_period, [&] { return working_ == 0; });
  };
  try {
    while (!have_ended()) interrupt.check();
  } catch (...) {
    note_failure();
  }
  workers.join();
  if (failure_) std::rethrow_exception(failure_);

  GroupTables tables;
  for (const std::unique_ptr<Scanner>& scanner : scanners_) {
    if (auto groups = scanner->take_groups()) tables.push_back(std::move(groups));
  }
  return tables;
}

}  // namespace pq
