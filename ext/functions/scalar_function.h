#pragma once

#include <span>

#include "ext/host/connection.h"

namespace pq::ext {

/// Returns the result, or throws.
using ScalarFunction = OwnedValue (*)(Connection& connection, std::span<sqlite3_value*> arguments);

inline constexpr int any_arguments = -1;

/// The guard at the C boundary.
void call_scalar_function(ScalarFunction function, sqlite3_context* context,
                          std::span<sqlite3_value*> arguments) noexcept;

template <ScalarFunction Function>
void register_scalar_function(const std::shared_ptr<Connection>& connection, const char* name,
                              int argument_count, int flags) {
  const auto call = [](sqlite3_context* context, int argc, sqlite3_value** argv) {
    call_scalar_function(Function, context, {argv, static_cast<size_t>(argc)});
  };
  check(sqlite3_create_function_v2(connection->db(), name, argument_count, SQLITE_UTF8 | flags,
                                   share(connection), call, nullptr, nullptr,
                                   release_shared_connection));
}

}  // namespace pq::ext
