#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "reader/lake/delta/vector_descriptor.h"
#include "reader/lake/lake_log.h"

namespace pq::delta {

/// The members of an `add` action, whether it comes from JSON or from a checkpoint's columns.
struct AddAction {
  std::string_view path;
  int64_t modification_time = 0;
  Datum partition_values;
  std::string_view statistics;  ///< JSON, or empty.
  Datum deletion_vector;
};

/// The place of a file that the log names by a URI.
Place place_of_uri(const TableFolder& folder, std::string_view uri);

/// A file that the log added. Its statistics stay JSON until a query filters on a column.
class AddedFile final : public DataFile {
 public:
  AddedFile(const TableFolder& folder, const AddAction& action);

  int64_t modification_time() const { return modification_time_; }
  const std::optional<VectorDescriptor>& deletion_vector() const { return deletion_vector_; }

  std::optional<OwnedValue> partition_value(const LakeField& field) const override;
  FieldStatistics statistics(const FieldPath& path) const override;

 private:
  int64_t modification_time_;
  std::vector<std::pair<std::string, std::string>> partition_values_;
  std::string statistics_;
  std::optional<VectorDescriptor> deletion_vector_;
};

}  // namespace pq::delta
