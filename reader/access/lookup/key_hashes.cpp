#include "reader/access/lookup/key_hashes.h"

#include "reader/scan/scan.h"

namespace pq {
namespace {

class BatchHasher {
 public:
  explicit BatchHasher(std::span<const KeyColumn> key) : key_(key) {}

  /// The result points into the batch or this object.
  KeyHashes hash_keys(const Batch& batch) {
    const Vector& first = batch.columns[key_[0].column];
    KeyHashes keys;
    keys.first_position = batch.position(0);
    keys.are_integers = key_.size() == 1 && key_[0].folding == KeyFolding::none &&
                        (first.kind == Kind::integer || first.kind == Kind::null);
    if (keys.are_integers && first.kind == Kind::integer && !first.dictionary &&
        first.kinds.empty()) {
      keys.hashes = {reinterpret_cast<const uint64_t*>(first.words.data()), batch.rows};
      return keys;
    }
    hashes_.resize(batch.rows, 0);
    is_null_.resize(batch.rows, 0);
    for (const KeyColumn& part : key_) fold_in(batch.columns[part.column], part.folding);
    keys.hashes = hashes_;
    keys.is_null = is_null_;
    return keys;
  }

 private:
  static std::optional<uint64_t> hash_of(const Value& value, KeyFolding folding) {
    if (folding != KeyFolding::none) return folded_key(value, folding);
    return value.is_null() ? std::nullopt : std::optional(hash(value));
  }

  void fold_in(const Vector& values, KeyFolding folding) {
    std::vector<std::optional<uint64_t>> of_entries;
    if (values.dictionary && values.dictionary->size() <= values.size()) {
      for (size_t code = 0; code < values.dictionary->size(); ++code) {
        of_entries.push_back(hash_of(values.dictionary->at(code), folding));
      }
    }
    for (size_t row = 0; row < hashes_.size(); ++row) {
      const std::optional<uint64_t> next =
          of_entries.empty() ? hash_of(values.at(row), folding) : of_entries[values.codes[row]];
      is_null_[row] |= static_cast<uint8_t>(!next);
      hashes_[row] = combine_hashes(hashes_[row], next.value_or(0));
    }
  }

  std::span<const KeyColumn> key_;
  Buffer<uint64_t> hashes_;
  Buffer<uint8_t> is_null_;
};

ScanRequest request_for(const IndexJob& job) {
  ScanRequest request = {.rows = Ranges({0, job.table->rows()}),
                         .counts_pruning = false,
                         .includes_deleted_rows = true};
  for (const KeyColumn& part : job.key) request.required_columns.push_back(part.column);
  return request;
}

}  // namespace

void hash_keys_in_order(const IndexJob& job, const OnKeyHashes& on_hashes) {
  Scan scan(job.table, request_for(job), job.resources.interrupt);
  for (Batch batch; scan.next(batch);) {
    job.resources.interrupt.check();
    on_hashes(BatchHasher(job.key).hash_keys(batch));
  }
}

void hash_keys_in_parallel(const IndexJob& job, const OnKeyHashes& on_hashes) {
  scan_into(job.table, request_for(job), job.resources.interrupt,
            [&](const Batch& batch) { on_hashes(BatchHasher(job.key).hash_keys(batch)); });
}

}  // namespace pq
