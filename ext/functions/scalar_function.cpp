#include "ext/functions/scalar_function.h"

namespace pq::ext {

void call_scalar_function(ScalarFunction function, sqlite3_context* context,
                          std::span<sqlite3_value*> arguments) noexcept {
  char* message = nullptr;
  const int code = guarded(&message, [&] {
    const OwnedValue result = function(*shared_connection(sqlite3_user_data(context)), arguments);
    set_result(context, result.view());
  });
  if (message != nullptr) sqlite3_result_error(context, message, -1);
  if (code != SQLITE_OK) sqlite3_result_error_code(context, code);
  sqlite3_free(message);
}

}  // namespace pq::ext
