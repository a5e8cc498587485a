#pragma once

#include <deque>

#include "reader/aggregate/aggregate_query.h"
#include "reader/aggregate/value_ids.h"
#include "reader/compute/evaluator.h"

namespace pq {

/// The inputs that a query reads after `stages` of its stages. The first stage tests its condition,
/// and each join is another.
std::vector<size_t> inputs_after(const AggregateQuery& query, size_t stages);

/// Takes one worker's rows through a query's condition and joins. Not thread-safe; `query` must
/// outlive it.
class Pipeline {
 public:
  explicit Pipeline(const AggregateQuery& query);

  /// `rows` must last until `next` gives null.
  void start(const Frame& rows) { input_ = &rows; }

  /// The next few rows that come out, perhaps none, or null at the end. However often keys repeat,
  /// a call does little work. The rows last until the next call.
  const Frame* next() { return next_of(stages_.size() - 1); }

 private:
  /// A frame that is made of some rows of others.
  struct TakenRows {
    Frame frame;
    std::vector<Vector> vectors;

    void take(size_t input, const Vector& source, std::span<const uint32_t> rows);
  };

  struct Stage {
    explicit Stage(const Program& program) : keys(program), conditions(program) {}

    const Join* join = nullptr;
    std::optional<NodeId> condition;
    std::vector<size_t> joined_inputs;  // What the condition and later stages read.
    std::vector<size_t> kept_inputs;    // What later stages read.
    Evaluator keys;
    Evaluator conditions;
    TakenRows joined;
    TakenRows kept;

    // How far the join has come with `probing`.
    const Frame* probing = nullptr;
    KeyIds::Finder finder;
    Buffer<uint32_t> key_ids;
    size_t row = 0;
    size_t match = 0;
  };

  const Frame* next_of(size_t level);
  static void find_keys(Stage& stage, const Frame& rows);
  void pair_unique_keys(Stage& stage);
  void pair_repeated_keys(Stage& stage);
  const Frame& join_some(Stage& stage);
  const Frame& apply_condition(Stage& stage, const Frame& rows);

  std::deque<Stage> stages_;
  const Frame* input_ = nullptr;
  Buffer<uint32_t> rows_;
  Buffer<uint32_t> matches_;
};

}  // namespace pq
