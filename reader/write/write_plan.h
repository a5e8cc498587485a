#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reader/dataset/write_options.h"
#include "reader/types/declared_type.h"
#include "reader/types/leaf_type.h"

namespace pq {

struct OutputColumn {
  std::string name;
  /// How the source of the values declares them, as in `VARCHAR(20)`. It is only a hint.
  std::string declaration = {};
  /// The type to which every value must convert. Without one, the values decide.
  std::optional<DeclaredType> type = std::nullopt;
  /// How other files store a column of that type, which is followed while the values allow it.
  std::optional<LeafType> precedent = std::nullopt;
  /// Whether the files hold it even if it is a partition key.
  bool is_always_stored = false;
};

/// Columns and options that have been checked against each other.
class WritePlan {
 public:
  /// Names that repeat get the suffixes that reading would give them.
  WritePlan(std::vector<OutputColumn> columns, WriteOptions options,
            std::span<const DeclaredColumn> types = {});

  const std::vector<OutputColumn>& columns() const { return columns_; }
  const WriteOptions& options() const { return options_; }

  /// The columns that name folders, outermost first, and those that the files hold.
  const std::vector<size_t>& keys() const { return keys_; }
  const std::vector<size_t>& stored() const { return stored_; }
  bool has_bloom_filter(size_t column) const { return has_bloom_filter_[column]; }

 private:
  size_t find(std::string_view option, std::string_view name) const;

  std::vector<OutputColumn> columns_;
  WriteOptions options_;
  std::vector<size_t> keys_;
  std::vector<size_t> stored_;
  std::vector<bool> has_bloom_filter_;
};

/// For messages. Rows count from 1.
std::string place_of(const OutputColumn& column, uint64_t row);

}  // namespace pq
