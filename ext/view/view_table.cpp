#include "ext/view/view_table.h"

#include <algorithm>

#include "ext/tables/declaration.h"
#include "reader/base/text.h"

namespace pq::ext {
namespace {

// Each view within another takes some of the stack.
constexpr size_t max_views_at_work = 32;

[[noreturn]] void refuse_outside_temp(std::string_view name) {
  fail(ErrorKind::usage, "the view ", quote(name), " must be in temp, as in CREATE VIRTUAL TABLE ",
       "temp.v USING parquet_view(...)");
}

[[noreturn]] void refuse_circle(std::string_view name) {
  fail(ErrorKind::usage, "the view ", quote(name), " is circular: it reads itself");
}

}  // namespace

ViewTable::Work::Work(const ViewTable& view)
    : views_(view.views_), within_view_(view.connection().permissions()) {
  std::vector<std::string>& at_work = views_.at_work;
  if (std::ranges::find(at_work, view.name_) != at_work.end()) refuse_circle(view.name_);
  if (at_work.size() == max_views_at_work) {
    fail(ErrorKind::limit, "views are circular, or nested deeper than the limit of ",
         max_views_at_work);
  }
  at_work.push_back(view.name_);
}

ViewTable::ViewTable(Views& views, std::span<const char* const> arguments, bool is_new)
    : sqlite3_vtab{}, views_(views), name_(ascii_lower(arguments[2])) {
  sqlite3* db = connection().db();
  if (!equal_ignoring_case(arguments[1], "temp")) {
    if (is_new) refuse_outside_temp(name_);
    // A stranger's SELECT would run with the user's rights. It connects so that it can be dropped.
    declare_table(db, "CREATE TABLE x(unavailable)");
    return;
  }
  std::string select =
      select_of(std::vector<std::string_view>(arguments.begin() + 3, arguments.end()));
  std::shared_ptr<const ViewDefinition>& known = views.definitions[{name_, select}];
  if (is_new || !known) {
    const Work work(*this);
    try {
      known = std::make_shared<ViewDefinition>(define_view(db, std::move(select)));
    } catch (const StatementError& error) {
      if (std::string_view(error.what()).starts_with("vtable constructor called recursively")) {
        refuse_circle(name_);
      }
      throw;
    }
  }
  definition_ = known;
  declare_table(db, definition_->declaration);
  check(sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY));
}

const ViewDefinition& ViewTable::definition() const {
  if (!definition_) refuse_outside_temp(name_);
  return *definition_;
}

std::unique_ptr<ViewRows> ViewTable::prepare_rows() const {
  return std::make_unique<ViewRows>(connection(), views_.results_tables, definition().select);
}

void ViewTable::best_index(sqlite3_index_info& info) {
  ViewKey key = plan_view_key(connection().dialect(), definition().affinities, info);
  const auto known = std::ranges::find(keys_, key);
  info.idxNum = static_cast<int>(known - keys_.begin());
  if (known == keys_.end()) keys_.push_back(std::move(key));
  // Nobody sees the plan of a view within a view, and making each would take exponential time.
  if (!views_.at_work.empty()) return;
  const Work work(*this);
  info.idxStr = sqlite3_mprintf("%s", prepare_rows()->method().c_str());
  if (info.idxStr == nullptr) throw std::bad_alloc();
  info.needToFreeIdxStr = 1;
}

void ViewTable::rename(const char* new_name) {
  if (definition_) views_.definitions[{ascii_lower(new_name), definition_->select}] = definition_;
}

}  // namespace pq::ext
