#include "ext/host/sqlite.h"

#include <new>

namespace pq::ext {

int report_exception(char** message) noexcept {
  const auto report = [&](int code, const char* text) {
    sqlite3_free(*message);
    *message = sqlite3_mprintf("%s", text);
    return code;
  };
  try {
    throw;
  } catch (const Error& error) {
    // SQLITE_CORRUPT and SQLITE_IOERR would tell the host that its own database is at fault.
    return report(error.kind() == ErrorKind::interrupted ? SQLITE_INTERRUPT : SQLITE_ERROR,
                  error.what());
  } catch (const SqliteError& error) {
    return report(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  } catch (const std::exception& error) {
    return report(SQLITE_ERROR, error.what());
  } catch (...) {
    return SQLITE_ERROR;
  }
}

Value view_of(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) return Value::integer(sqlite3_value_int64(value));
  if (type == SQLITE_FLOAT) return Value::real(sqlite3_value_double(value));
  if (type == SQLITE_NULL) return {};
  const bool is_text = type == SQLITE_TEXT;
  const void* bytes = is_text ? sqlite3_value_text(value) : sqlite3_value_blob(value);
  const auto size = static_cast<size_t>(sqlite3_value_bytes(value));
  if (bytes == nullptr && (is_text || size != 0)) throw std::bad_alloc();
  return {is_text ? Kind::text : Kind::blob, 0, {static_cast<const char*>(bytes), size}};
}

void set_result(sqlite3_context* context, const Value& value) {
  // A null pointer would give NULL, not an empty value.
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  switch (value.kind) {
    case Kind::integer:
      return sqlite3_result_int64(context, value.word);
    case Kind::real:
      return sqlite3_result_double(context, value.as_real());
    case Kind::text:
      return sqlite3_result_text64(context, bytes, value.bytes.size(), SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    case Kind::blob:
      return sqlite3_result_blob64(context, bytes, value.bytes.size(), SQLITE_TRANSIENT);
    default:
      return sqlite3_result_null(context);
  }
}

void bind(sqlite3_stmt* statement, int parameter, const Value& value) {
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();
  switch (value.kind) {
    case Kind::integer:
      return check(sqlite3_bind_int64(statement, parameter, value.word));
    case Kind::real:
      return check(sqlite3_bind_double(statement, parameter, value.as_real()));
    case Kind::text:
      return check(sqlite3_bind_text64(statement, parameter, bytes, value.bytes.size(),
                                       SQLITE_TRANSIENT, SQLITE_UTF8));
    case Kind::blob:
      return check(
          sqlite3_bind_blob64(statement, parameter, bytes, value.bytes.size(), SQLITE_TRANSIENT));
    default:
      return check(sqlite3_bind_null(statement, parameter));
  }
}

std::string quote_identifier(std::string_view name) {
  std::string out = "\"";
  for (const char c : name) out.append(c == '"' ? 2 : 1, c);
  return out + '"';
}

Statement try_prepare(sqlite3* db, const char* sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(db, sql, -1, &statement, nullptr);
  return Statement(statement);
}

}  // namespace pq::ext
