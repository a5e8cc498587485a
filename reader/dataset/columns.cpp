#include "reader/dataset/columns.h"

#include <algorithm>

#include "reader/base/text.h"
#include "reader/dataset/column_names.h"
#include "reader/scan/column_source.h"

namespace pq {
namespace {

using Origin = ColumnSource::Origin;
using Role = TableColumn::Role;

void collect_fields(const Field& group, bool structs_as_columns, std::vector<const Field*>& out) {
  for (const Field* field : group.children) {
    if (structs_as_columns && field->is_struct() && !field->is_repeated() &&
        field->leaf_count != 0) {
      collect_fields(*field, true, out);
    } else {
      out.push_back(field);
    }
  }
}

std::vector<TableColumn> choose(const std::vector<TableColumn>& all,
                                const std::vector<std::string>& names) {
  const ColumnFinder finder(all);
  std::vector<TableColumn> chosen;
  std::vector<bool> is_chosen(all.size());
  for (const std::string& name : names) {
    const std::optional<size_t> index = finder.find(name, all);
    if (!index) {
      fail(ErrorKind::usage, "columns: no such column ", quote(name),
           "; parquet_schema() lists those that there are");
    }
    if (!is_chosen[*index]) chosen.push_back(all[*index]);
    is_chosen[*index] = true;
  }
  return chosen;
}

[[noreturn]] void does_not_fit(const DatasetFile& file, const std::string& reason) {
  fail(ErrorKind::usage, quote(file.file->entry().path), ": ", reason,
       "; drop and create the table again");
}

// Finds a table's columns in its files. A column that `types` names may be stored in one file and
// be a partition key of another, since the table may have been created before either.
class Binder {
 public:
  Binder(std::span<const TableColumn> columns, const TableOptions& options)
      : columns_(columns), options_(options), finder_(columns), declared_(columns.size()) {
    for (const DeclaredColumn& column : options.types) {
      const std::optional<size_t> index = finder_.find(column.name, columns);
      if (index && !columns[*index].is_hidden()) declared_[*index] = &column.type;
    }
  }

  TableFile bind(const DatasetFile& file) const {
    TableFile bound;
    bound.file = file.file;
    bound.sources.resize(columns_.size());
    bool shares_a_column = file.columns.empty() || !options_.columns.empty();
    for (const PartitionValue& partition : file.partitions) {
      if (const auto index = find(partition.key, Role::partition, SIZE_MAX)) {
        bound.sources[*index] = partition_source(file, partition, *index);
      }
    }
    for (size_t i = 0; i < file.columns.size(); ++i) {
      if (const auto index = find(file.columns[i].name, Role::stored, i)) {
        bound.sources[*index] = stored_source(file, *file.columns[i].field, *index);
        shares_a_column = true;
      }
    }
    if (!shares_a_column) does_not_fit(file, "the file has none of the table's columns");
    bind_hidden_columns(bound);
    return bound;
  }

 private:
  std::optional<size_t> find(std::string_view name, Role role, size_t hint) const {
    const std::optional<size_t> index = finder_.find(name, columns_, hint);
    const bool suits = index && (columns_[*index].role == role || declared_[*index] != nullptr);
    return suits ? index : std::nullopt;
  }

  ColumnSource stored_source(const DatasetFile& file, const Field& field, size_t index) const {
    ColumnSource source = field_source(field, options_.mapping, declared_[index]);
    if (declared_[index] != nullptr) return source;
    const TableColumn& column = columns_[index];
    // The Null type is declared as no type, which holds anything.
    if (column.type != SqlType::null &&
        widen(column.type, source.mapping.sql_type()) != column.type) {
      does_not_fit(file, concat("column ", quote(column.name), " is ", field.describe(),
                                ", which does not fit the declared ", declared_type(column.type)));
    }
    source.mapping = source.mapping.widened_to(column.type);
    return source;
  }

  ColumnSource partition_source(const DatasetFile& file, const PartitionValue& partition,
                                size_t index) const {
    const TableColumn& column = columns_[index];
    Value value = partition.value ? Value::text(*partition.value) : Value();
    if (partition.value && declared_[index] == nullptr && column.type != SqlType::text) {
      const std::optional<int64_t> number = partition_integer(*partition.value);
      if (!number || column.type != SqlType::integer) {
        does_not_fit(file,
                     concat("partition ", quote(partition.key), " is ", quote(value.bytes),
                            ", which does not fit the declared ", declared_type(column.type)));
      }
      value = Value::integer(*number);
    }
    return constant_source(value, options_.mapping, declared_[index], file.file->entry().path,
                           column.name);
  }

  std::span<const TableColumn> columns_;
  const TableOptions& options_;
  ColumnFinder finder_;
  std::vector<const DeclaredType*> declared_;  // For each column, or null.
};

}  // namespace

DatasetFile::DatasetFile(std::shared_ptr<const ParquetFile> opened, std::string_view folders,
                         const TableOptions& options)
    : file(std::move(opened)) {
  std::vector<const Field*> fields;
  collect_fields(file->schema().root(), options.structs_as_columns, fields);
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field* field : fields) names.push_back(field->path());
  names = column_names(std::move(names), options);
  columns.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) columns.push_back({std::move(names[i]), fields[i]});
  if (options.hive != Hive::none) partitions = parse_partitions(folders);
  for (PartitionValue& partition : partitions) {
    partition.key = options.column_name(printable_name(partition.key));
  }
}

std::vector<TableColumn> merge_columns(const DatasetFiles& files, const TableOptions& options) {
  std::vector<TableColumn> columns;
  ColumnFinder finder;
  const auto find_or_add = [&](const std::string& name, size_t hint, SqlType type, Role role) {
    if (const auto index = finder.find(name, columns, hint)) return &columns[*index];
    finder.add(name, columns.size());
    return &columns.emplace_back(TableColumn{name, type, role});
  };
  for (const auto& file : files) {
    for (size_t i = 0; i < file->columns.size(); ++i) {
      TableColumn* column = find_or_add(file->columns[i].name, i, SqlType::null, Role::stored);
      const ColumnSource source = field_source(*file->columns[i].field, options.mapping);
      column->type = widen(column->type, source.mapping.sql_type());
    }
  }
  for (const auto& file : files) {
    for (const PartitionValue& partition : file->partitions) {
      TableColumn* column = find_or_add(partition.key, SIZE_MAX, SqlType::integer, Role::partition);
      if (column->role == Role::partition && partition.value &&
          !partition_integer(*partition.value)) {
        column->type = SqlType::text;
      }
    }
  }
  return apply_column_options(std::move(columns), options);
}

std::vector<TableColumn> apply_column_options(std::vector<TableColumn> columns,
                                              const TableOptions& options) {
  const ColumnFinder finder(columns);
  for (const DeclaredColumn& declared : options.types) {
    const size_t index = finder.find(declared.name, columns).value_or(columns.size());
    if (index == columns.size()) columns.push_back({.name = declared.name});
    columns[index].type = declared.type.column_type(options.mapping);
  }
  if (!options.columns.empty()) columns = choose(columns, options.columns);
  add_hidden_columns(columns);
  return columns;
}

std::vector<TableColumn> settle_columns(std::vector<TableColumn> found,
                                        std::span<const TableColumn> declared) {
  if (declared.empty()) return found;
  const ColumnFinder finder(found);
  std::vector<TableColumn> columns;
  for (const TableColumn& wanted : declared) {
    if (wanted.is_hidden()) continue;
    const std::optional<size_t> index = finder.find(wanted.name, found, columns.size());
    const bool is_found = index && !found[*index].is_hidden();
    TableColumn& column = columns.emplace_back(is_found ? found[*index] : wanted);
    column.name = wanted.name;
    column.type = wanted.type;
  }
  add_hidden_columns(columns);
  return columns;
}

void add_hidden_columns(std::vector<TableColumn>& columns) {
  UniqueNames names;
  for (const TableColumn& column : columns) names.take(column.name);
  columns.push_back({names.take("_file"), SqlType::text, Role::file_path});
  columns.push_back({names.take("_row_group"), SqlType::integer, Role::row_group_number});
}

void bind_hidden_columns(TableFile& file) {
  file.sources.end()[-2].constant = OwnedValue(Value::text(file.file->entry().path));
  file.sources.back().origin = Origin::row_group_number;
}

std::vector<TableFile> bind_columns(std::span<const TableColumn> columns, const DatasetFiles& files,
                                    const TableOptions& options) {
  const Binder binder(columns, options);
  std::vector<TableFile> out;
  out.reserve(files.size());
  for (const auto& file : files) out.push_back(binder.bind(*file));
  return out;
}

}  // namespace pq
