#pragma once

#include <deque>
#include <map>

#include "ext/view/view_definition.h"
#include "ext/view/view_key.h"
#include "ext/view/view_rows.h"

namespace pq::ext {

class ViewCursor;

/// What the views of one connection share.
struct Views {
  explicit Views(std::shared_ptr<Connection> owner)
      : connection(std::move(owner)), results_tables(connection->db()) {}

  std::shared_ptr<Connection> connection;
  ResultsTables results_tables;
  /// By name in lower case, and SELECT. SQLite connects a view anew whenever it reloads the schema,
  /// by when its tables may have changed or gone. A rollback may bring a dropped view back.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const ViewDefinition>> definitions;
  /// The names of the views that are at work, each within the one before.
  std::vector<std::string> at_work;
};

/// A table of the `parquet_view` module.
class ViewTable final : public sqlite3_vtab {
 public:
  /// Marks the view as at work. Throws if it is already, since then it is reading itself.
  class Work {
   public:
    explicit Work(const ViewTable& view);
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work() { views_.at_work.pop_back(); }

   private:
    Views& views_;
    Permissions::WithinView within_view_;
  };

  /// `arguments` are those of xCreate or xConnect.
  ViewTable(Views& views, std::span<const char* const> arguments, bool is_new);

  Connection& connection() const { return *views_.connection; }
  /// Throws for a view that is not in `temp`.
  const ViewDefinition& definition() const;
  /// Needs a `Work`.
  std::unique_ptr<ViewRows> prepare_rows() const;

  void best_index(sqlite3_index_info& info);
  /// `number` is a plan's `idxNum`.
  const ViewKey& key(int number) const { return keys_[static_cast<size_t>(number)]; }
  void rename(const char* new_name);

  /// The open cursors, oldest first.
  std::vector<ViewCursor*>& cursors() { return cursors_; }

 private:
  Views& views_;
  std::string name_;
  std::shared_ptr<const ViewDefinition> definition_;
  std::deque<ViewKey> keys_ = {ViewKey()};  // Planning adds to them while cursors use others.
  std::vector<ViewCursor*> cursors_;
};

}  // namespace pq::ext
