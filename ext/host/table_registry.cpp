#include "ext/host/table_registry.h"

#include "reader/base/text.h"

namespace pq::ext {
namespace {

bool has_same_name(const TableKey& a, const TableKey& b) {
  return equal_ignoring_case(a.name, b.name) && equal_ignoring_case(a.schema, b.schema);
}

bool is_same_table(const TableKey& a, const TableKey& b) {
  return has_same_name(a, b) && a.database_file == b.database_file && a.definition == b.definition;
}

}  // namespace

std::shared_ptr<TableRecord> TableRegistry::add(TableRecord record) {
  auto added = std::make_shared<TableRecord>(std::move(record));
  records_.reserve(records_.size() + 1);
  // Outside a transaction, no rollback can bring a dropped table back.
  const bool drops_are_final = sqlite3_get_autocommit(db_) != 0;
  std::erase_if(records_, [&](const std::shared_ptr<TableRecord>& old) {
    return (old->is_dropped && drops_are_final) || is_same_table(old->key, added->key);
  });
  records_.push_back(added);
  return added;
}

std::shared_ptr<TableRecord> TableRegistry::create(TableKey key) {
  TableRecord record;
  record.key = std::move(key);
  record.was_created_here = true;
  return add(std::move(record));
}

std::shared_ptr<TableRecord> TableRegistry::connect(TableKey key) {
  std::shared_ptr<TableRecord> found;
  for (const std::shared_ptr<TableRecord>& record : records_) {
    // A name belongs to one table, so any other that had it is gone.
    if (has_same_name(record->key, key)) record->is_dropped = !is_same_table(record->key, key);
    if (is_same_table(record->key, key)) found = record;
  }
  if (found) return found;
  TableRecord record;
  record.key = std::move(key);
  return add(std::move(record));
}

void TableRegistry::rename(TableRecord& record, const std::string& new_name) {
  TableRecord renamed = record;
  renamed.key.name = new_name;
  renamed.instances.clear();
  add(std::move(renamed));
  record.is_dropped = true;
}

}  // namespace pq::ext
