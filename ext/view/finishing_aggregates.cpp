#include "ext/view/results_table.h"
#include "reader/aggregate/exact_sum.h"

namespace pq::ext {
namespace {

template <class Work>
void reporting_errors(sqlite3_context* context, const Work& work) {
  char* message = nullptr;
  const int code = guarded(&message, work);
  if (message != nullptr) sqlite3_result_error(context, message, -1);
  if (code != SQLITE_OK) sqlite3_result_error_code(context, code);
  sqlite3_free(message);
}

// SQLite gives each group zeroed memory for it.
template <class State>
State& state_of(sqlite3_context* context) {
  auto* state = static_cast<State*>(sqlite3_aggregate_context(context, sizeof(State)));
  if (state == nullptr) throw std::bad_alloc();
  return *state;
}

struct SumState {
  ExactSum* sum;
};

void add_to_sum(sqlite3_context* context, int argc, sqlite3_value** argv) {
  reporting_errors(context, [&] {
    ExactSum*& sum = state_of<SumState>(context).sum;
    if (sum == nullptr) sum = new ExactSum();
    if (argc > 2 && sqlite3_value_type(argv[2]) != SQLITE_NULL) {
      sum->add_encoded(view_of(argv[2]).bytes);
    }
    const int type = argc > 0 ? sqlite3_value_numeric_type(argv[0]) : SQLITE_NULL;
    if (type == SQLITE_NULL) return;
    sum->add(type == SQLITE_INTEGER ? Value::integer(sqlite3_value_int64(argv[0]))
                                    : Value::real(sqlite3_value_double(argv[0])),
             argc > 1 ? sqlite3_value_int64(argv[1]) : 1);
  });
}

template <AggregateFunction Function>
void finish_sum(sqlite3_context* context) {
  reporting_errors(context, [&] {
    const std::unique_ptr<ExactSum> sum(state_of<SumState>(context).sum);
    set_result(context, sum ? sum->result(Function) : ExactSum().result(Function));
  });
}

void add_to_count(sqlite3_context* context, int /*argc*/, sqlite3_value** argv) {
  reporting_errors(context, [&] {
    state_of<uint64_t>(context) += static_cast<uint64_t>(sqlite3_value_int64(argv[0]));
  });
}

void finish_count(sqlite3_context* context) {
  reporting_errors(context, [&] {
    sqlite3_result_int64(context, static_cast<int64_t>(state_of<uint64_t>(context)));
  });
}

}  // namespace

void register_finishing_aggregates(sqlite3* db) {
  const auto add = [&](const char* name, int argument_count, auto step, auto finish) {
    check(sqlite3_create_function_v2(db, name, argument_count, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                     nullptr, nullptr, step, finish, nullptr));
  };
  add("parquet_view_count", 1, add_to_count, finish_count);
  add("parquet_view_sum", -1, add_to_sum, finish_sum<AggregateFunction::sum>);
  add("parquet_view_total", -1, add_to_sum, finish_sum<AggregateFunction::total>);
  add("parquet_view_avg", -1, add_to_sum, finish_sum<AggregateFunction::average>);
}

}  // namespace pq::ext
