#include "reader/write/append_plan.h"

#include <algorithm>

#include "reader/base/text.h"
#include "reader/dataset/glob.h"
#include "reader/dataset/partitions.h"
#include "reader/io/path.h"
#include "reader/write/destination.h"
#include "reader/write/stored_form.h"

namespace pq {
namespace {

// Null if there is none. Rows that are not committed come after it, and have no location.
const TableFile* last_file(const Snapshot& snapshot) {
  const TableFile* last = nullptr;
  for (const auto& file : snapshot.files()) {
    if (!file->opened().file->entry().location.empty()) last = &file->opened();
  }
  return last;
}

OutputColumn follow(const TableColumn& column, const LeafType* stored,
                    const MappingOptions& mapping) {
  OutputColumn out = {.name = column.name};
  if (column.type == SqlType::null || column.type == SqlType::any) return out;
  out.type = DeclaredType{column.type};
  if (stored == nullptr || Mapping(*stored, mapping).sql_type() != column.type) return out;
  out.precedent = as_precedent(*stored);
  // `timestamps=` and `decimals=` change how these are shown, and not what they are.
  if (stored->meaning == Meaning::timestamp || stored->meaning == Meaning::int96)
    out.type = DeclaredType{SqlType::timestamp};
  if (stored->meaning == Meaning::decimal && column.type == SqlType::text && out.precedent)
    out.type = DeclaredType::decimal(stored->logical.precision, stored->logical.scale);
  return out;
}

bool has_name(std::span<const std::string> names, std::string_view wanted) {
  return std::ranges::any_of(names,
                             [&](const auto& name) { return equal_ignoring_case(name, wanted); });
}

std::vector<PartitionValue> partitions_of(const TableFile& file, const AppendFolder& folder) {
  return parse_partitions(relative_path(folder.location, parent_of(file.file->entry().location)));
}

// The table's partition keys, outermost first.
std::vector<std::string> existing_keys(const Snapshot& snapshot, const AppendFolder& folder,
                                       const TableOptions& options) {
  std::vector<std::string> unplaced;
  for (const TableColumn& column : snapshot.columns()) {
    if (column.role == TableColumn::Role::partition) unplaced.push_back(column.name);
  }
  const TableFile* last = last_file(snapshot);
  if (last == nullptr) return unplaced;
  std::vector<std::string> keys;
  for (const PartitionValue& partition : partitions_of(*last, folder)) {
    const std::string key = options.column_name(partition.key);
    if (std::erase_if(unplaced, [&](const auto& name) { return equal_ignoring_case(name, key); }) !=
        0)
      keys.push_back(key);
  }
  keys.insert(keys.end(), unplaced.begin(), unplaced.end());
  return keys;
}

// Undoes `rename`: gives a column the name under which the table will find it in a new file.
class StoredNames {
 public:
  StoredNames(const TableFile* last, const AppendFolder& folder, const TableOptions& options)
      : options_(options) {
    if (last == nullptr || options.renames.empty()) return;
    for (const ColumnSource& source : last->sources) {
      if (source.field != nullptr) in_last_file_.push_back(source.field->path());
    }
    for (const PartitionValue& partition : partitions_of(*last, folder))
      in_last_file_.push_back(partition.key);
  }

  std::string of(const std::string& name) const {
    const auto reads_as_name = [&](const std::string& stored) {
      return equal_ignoring_case(options_.column_name(stored), name);
    };
    for (const std::string& stored : in_last_file_) {
      if (reads_as_name(stored)) return stored;
    }
    if (reads_as_name(name)) return name;
    for (const Rename& rename : options_.renames) {
      if (reads_as_name(rename.from)) return rename.from;
    }
    fail(ErrorKind::usage, "append=on cannot write column ", quote(name),
         ", which rename would read back under another name");
  }

 private:
  const TableOptions& options_;
  std::vector<std::string> in_last_file_;
};

}  // namespace

AppendFolder find_append_folder(const std::string& path, std::span<const BaseFolder> bases,
                                const Context& context) {
  std::optional<AppendFolder> missing;
  for (const BaseFolder& base : bases) {
    const std::string location = destination_location(path, base.location);
    const PathInfo info = context.file_system(location)->inspect(location);
    AppendFolder folder = {.path = join_path(base.shown, expand_home(path)),
                           .location = location,
                           .identity = info.version};
    if (info.type == PathType::folder) return folder;
    if (info.type != PathType::missing)
      fail(ErrorKind::usage, quote(path), ": append=on needs a folder, to add files to");
    if (!missing) missing = std::move(folder);
  }
  if (has_wildcard(path))
    fail(ErrorKind::usage, quote(path), ": append=on needs a folder, and not a glob");
  return *missing;
}

WritePlan plan_append(const Dataset& dataset, const AppendFolder& folder) {
  const TableOptions& options = dataset.options();
  const Snapshot& snapshot = dataset.last_seen()->snapshot();
  const TableFile* last = options.types.empty() ? last_file(snapshot) : nullptr;
  std::vector<OutputColumn> columns;
  for (const TableColumn& column : snapshot.columns()) {
    if (column.is_hidden()) continue;
    const ColumnSource* source = last != nullptr ? &last->sources[columns.size()] : nullptr;
    const bool is_leaf = source != nullptr && source->origin == ColumnSource::Origin::leaf;
    columns.push_back(follow(column, is_leaf ? &source->field->type : nullptr, options.mapping));
  }

  WriteOptions write = options.write.value_or(WriteOptions());
  const std::vector<std::string> keys = existing_keys(snapshot, folder, options);
  if (write.partition_by.empty()) write.partition_by = keys;
  // Only a column of `types` is read both from files and from their folders.
  const auto is_key = [&](const std::string& name) { return has_name(keys, name); };
  if (options.types.empty() && (write.partition_by.size() != keys.size() ||
                                !std::ranges::all_of(write.partition_by, is_key))) {
    fail(ErrorKind::usage, quote(folder.path),
         ": partition_by differs from how its files are partitioned, and so needs types=");
  }

  const StoredNames stored_names(last_file(snapshot), folder, options);
  std::vector<DeclaredColumn> types = options.types;
  for (OutputColumn& column : columns) column.name = stored_names.of(column.name);
  for (DeclaredColumn& column : types) column.name = stored_names.of(column.name);
  for (std::string& name : write.partition_by) name = stored_names.of(name);
  for (std::string& name : write.bloom) name = stored_names.of(name);
  return {std::move(columns), std::move(write), types};
}

}  // namespace pq
