#include "ext/view/view_rows.h"

#include "ext/host/running_statements.h"

namespace pq::ext {
namespace {

// SQLite cannot see that the statement which reads a view may write to the view's tables. This
// computes every row before it gives the first.
std::string materialised(std::string_view select) {
  return concat("WITH \"the view's rows\" AS MATERIALIZED (", select,
                ") SELECT * FROM \"the view's rows\"");
}

}  // namespace

ViewRows::ViewRows(Connection& connection, ResultsTables& tables, const std::string& sql)
    : connection_(connection), sql_(sql), original_(prepare(connection.db(), sql)) {
  column_names_ = ext::column_names(original_.get());
  try {
    vectorised_.emplace(connection, tables, sql);
    prepare_finish();
  } catch (const Declined& declined) {
    vectorised_.reset();
    method_ = concat("by SQLite: ", declined.what());
  }
}

Statement ViewRows::prepare_finish() try {
  // Its subqueries may read tables between one row and the next.
  const std::string sql = vectorised_->finishing_sql(1);
  Statement finish =
      prepare(connection_.db(), is_writing(connection_.db()) ? materialised(sql) : sql);
  vectorised_->source().bind_to(finish.get(), 1);
  return finish;
} catch (const StatementError& error) {
  decline_after(error, "SQLite cannot finish the reader's work");
}

bool ViewRows::next() {
  if (statement_) return step(statement_.get());
  if (!vectorised_) return start_by_sqlite();
  try {
    return start_vectorised();
  } catch (const Declined&) {
    statement_.reset();
    vectorised_.reset();
    return start_by_sqlite();
  }
}

bool ViewRows::start_vectorised() {
  vectorised_->run();
  statement_ = prepare_finish();
  try {
    return step(statement_.get());
  } catch (const StatementError&) {
    if (vectorised_->source().has_declined) decline("the reader declined");
    throw;
  }
}

bool ViewRows::start_by_sqlite() {
  statement_ = is_writing(connection_.db()) ? prepare(connection_.db(), materialised(sql_))
                                            : std::move(original_);
  return step(statement_.get());
}

}  // namespace pq::ext
