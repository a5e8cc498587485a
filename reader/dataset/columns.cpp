#include "reader/dataset/columns.h"

#include <algorithm>

#include "reader/base/text.h"

namespace pq {
namespace {

using Origin = ColumnSource::Origin;
using Role = TableColumn::Role;

// SQL has no way to write a NUL in a name, and hosts expect names to be UTF-8.
std::string printable_name(std::string_view name) {
  std::string out;
  while (!name.empty()) {
    const size_t length = name[0] != 0 ? utf8_sequence_length(name) : 0;
    out += length != 0 ? name.substr(0, length) : "\xEF\xBF\xBD";
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

// Hands out names that differ even when ASCII case is ignored.
class UniqueNames {
 public:
  std::string take(const std::string& wanted) {
    const auto [entry, is_new] = last_suffix_.try_emplace(ascii_lower(wanted), 1);
    if (is_new) return wanted;
    size_t& suffix = entry->second;
    while (true) {
      std::string name = concat(wanted, "_", ++suffix);
      if (last_suffix_.try_emplace(ascii_lower(name), 1).second) return name;
    }
  }

 private:
  std::unordered_map<std::string, size_t> last_suffix_;
};

// Finds columns by name, ignoring ASCII case.
class ColumnFinder {
 public:
  void add(std::string_view name, size_t index) { indexes_.emplace(ascii_lower(name), index); }

  /// Files mostly agree, so `hint` mostly spares the look-up.
  std::optional<size_t> find(std::string_view name, std::span<const TableColumn> columns,
                             size_t hint = SIZE_MAX) const {
    if (hint < columns.size() && columns[hint].name == name) return hint;
    const auto found = indexes_.find(ascii_lower(name));
    return found != indexes_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  std::unordered_map<std::string, size_t> indexes_;
};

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

ColumnSource source_of(const Field& field, const TableOptions& options) {
  ColumnSource source;
  source.field = &field;
  if (field.is_leaf && !field.is_repeated()) {
    source.mapping = Mapping(field.type, options.mapping);
    if (source.mapping.sql_type() != SqlType::null) source.origin = Origin::leaf;
  } else if (field.leaf_count != 0) {
    source.origin = Origin::json;
  }
  return source;
}

SqlType type_of(const ColumnSource& source) {
  return source.origin == Origin::json ? SqlType::json : source.mapping.sql_type();
}

std::vector<TableColumn> choose(const std::vector<TableColumn>& all, const ColumnFinder& finder,
                                const std::vector<std::string>& names) {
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

void bind_stored(const DatasetFile& file, std::span<const TableColumn> columns,
                 const ColumnFinder& finder, const TableOptions& options, TableFile& bound) {
  bool shares_a_column = file.columns.empty() || !options.columns.empty();
  for (size_t i = 0; i < file.columns.size(); ++i) {
    const std::optional<size_t> index = finder.find(file.columns[i].name, columns, i);
    if (!index || columns[*index].role != Role::stored) continue;
    shares_a_column = true;
    const TableColumn& column = columns[*index];
    ColumnSource source = source_of(*file.columns[i].field, options);
    // The Null type is declared as no type, which holds anything.
    if (column.type != SqlType::null && widen(column.type, type_of(source)) != column.type) {
      does_not_fit(file, concat("column ", quote(column.name), " is ", source.field->describe(),
                                ", which does not fit the declared ", declared_type(column.type)));
    }
    source.mapping = source.mapping.widened_to(column.type);
    bound.sources[*index] = std::move(source);
  }
  if (!shares_a_column) does_not_fit(file, "the file has none of the table's columns");
}

void bind_partitions(const DatasetFile& file, std::span<const TableColumn> columns,
                     const ColumnFinder& finder, TableFile& bound) {
  for (const PartitionValue& partition : file.partitions) {
    const std::optional<size_t> index = finder.find(partition.key, columns);
    if (!index || columns[*index].role != Role::partition) continue;
    Value value;
    if (partition.value && columns[*index].type == SqlType::text) {
      value = Value::text(*partition.value);
    } else if (partition.value) {
      const std::optional<int64_t> number = partition_integer(*partition.value);
      if (!number || columns[*index].type != SqlType::integer) {
        does_not_fit(file, concat("partition ", quote(partition.key), " is ",
                                  quote(*partition.value), ", which does not fit the declared ",
                                  declared_type(columns[*index].type)));
      }
      value = Value::integer(*number);
    }
    bound.sources[*index].constant = OwnedValue(value);
  }
}

}  // namespace

DatasetFile::DatasetFile(std::shared_ptr<const ParquetFile> opened, std::string_view folders,
                         const TableOptions& options)
    : file(std::move(opened)) {
  std::vector<const Field*> fields;
  collect_fields(file->schema().root(), options.structs_as_columns, fields);
  UniqueNames names;
  columns.reserve(fields.size());
  for (const Field* field : fields) {
    const std::string name = printable_name(field->path());
    columns.push_back(
        {names.take(name.empty() ? concat("column_", columns.size() + 1) : name), field});
  }
  if (options.hive) partitions = parse_partitions(folders);
  for (PartitionValue& partition : partitions) partition.key = printable_name(partition.key);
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
      column->type = widen(column->type, type_of(source_of(*file->columns[i].field, options)));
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
  if (!options.columns.empty()) columns = choose(columns, finder, options.columns);
  add_hidden_columns(columns);
  return columns;
}

std::vector<TableColumn> settle_columns(std::vector<TableColumn> found,
                                        std::span<const TableColumn> declared) {
  if (declared.empty()) return found;
  ColumnFinder finder;
  for (size_t i = 0; i < found.size(); ++i) finder.add(found[i].name, i);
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

std::vector<TableFile> bind_columns(std::span<const TableColumn> columns, const DatasetFiles& files,
                                    const TableOptions& options) {
  ColumnFinder finder;
  for (size_t i = 0; i < columns.size(); ++i) finder.add(columns[i].name, i);
  std::vector<TableFile> out;
  out.reserve(files.size());
  for (const auto& file : files) {
    TableFile& bound = out.emplace_back();
    bound.file = file->file;
    bound.sources.resize(columns.size());
    bind_stored(*file, columns, finder, options, bound);
    bind_partitions(*file, columns, finder, bound);
    bound.sources[columns.size() - 2].constant = OwnedValue(Value::text(file->file->entry().path));
    bound.sources[columns.size() - 1].origin = Origin::row_group_number;
  }
  return out;
}

}  // namespace pq
