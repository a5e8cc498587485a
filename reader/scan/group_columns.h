#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "reader/column/column_reader.h"
#include "reader/scan/table.h"

namespace pq {

/// The chunks of one row group, opened as they are needed. Thread-safe; `table` must outlive it.
class GroupColumns {
 public:
  GroupColumns(const Table& table, size_t group) : table_(table), group_(table.groups()[group]) {}

  const RowGroup& group() const { return group_; }
  const ColumnSource& source(size_t column) const { return table_.source(group_, column); }

  /// The chunks of a stored column's leaves.
  std::span<const std::unique_ptr<Chunk>> chunks(size_t column);

  /// The reader must not outlive this object.
  std::unique_ptr<ColumnReader> open(size_t column, ValueForm form = ValueForm::sql);

  /// As `Chunk`'s, for every chunk.
  void expect_only_rows_before(uint64_t end);

  size_t dictionary_bytes();

  /// Checks the group's count of rows against its pages, if the file looks too small for it.
  /// A query that reads no column would otherwise spend hours on a false count.
  void verify_row_count();

  /// Runs `work`, and has its errors name the file, the column and the row group.
  template <class Work>
  decltype(auto) in_column(size_t column, const Work& work) const {
    return located([&] { return place(column); }, work);
  }

 private:
  std::string place(size_t column) const;

  const Table& table_;
  const RowGroup& group_;
  std::mutex mutex_;
  uint64_t expected_end_ = UINT64_MAX;
  std::unordered_map<size_t, std::vector<std::unique_ptr<Chunk>>> chunks_;
};

}  // namespace pq
