// The benchmark's floor: a virtual table over arrays that are already decoded, which costs only
// SQLite's row interface. `CREATE VIRTUAL TABLE f USING floor(t)` copies table `t` into arrays.

#include <sqlite3ext.h>

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

SQLITE_EXTENSION_INIT1

namespace {

struct Column {
  std::vector<uint8_t> types;
  std::vector<int64_t> words;  // An integer, a real's bits, or an offset into `text`.
  std::string text;

  void append(sqlite3_stmt* row, int index) {
    const int type = sqlite3_column_type(row, index);
    types.push_back(static_cast<uint8_t>(type));
    if (type == SQLITE_TEXT) {
      words.push_back(static_cast<int64_t>(text.size()));
      text += reinterpret_cast<const char*>(sqlite3_column_text(row, index));
      text += '\0';
    } else if (type == SQLITE_FLOAT) {
      words.push_back(std::bit_cast<int64_t>(sqlite3_column_double(row, index)));
    } else {
      words.push_back(sqlite3_column_int64(row, index));
    }
  }
};

struct Table : sqlite3_vtab {
  std::vector<Column> columns;
};

struct Cursor : sqlite3_vtab_cursor {
  const Column* columns = nullptr;
  size_t row = 0;
  size_t rows = 0;
};

Cursor& cursor_of(sqlite3_vtab_cursor* cursor) { return *static_cast<Cursor*>(cursor); }

int connect(sqlite3* db, void* /*data*/, int argc, const char* const* argv, sqlite3_vtab** out,
            char** /*message*/) {
  sqlite3_stmt* select = nullptr;
  if (argc != 4 || sqlite3_prepare_v2(db, (std::string("SELECT * FROM ") + argv[3]).c_str(), -1,
                                      &select, nullptr) != SQLITE_OK) {
    return SQLITE_ERROR;
  }
  const int count = sqlite3_column_count(select);
  std::string declaration = "CREATE TABLE x(";
  for (int i = 0; i < count; ++i) {
    declaration += std::string(sqlite3_column_name(select, i)) + " " +
                   sqlite3_column_decltype(select, i) + (i + 1 < count ? "," : ")");
  }
  auto* table = new Table{{}, std::vector<Column>(static_cast<size_t>(count))};
  while (sqlite3_step(select) == SQLITE_ROW) {
    for (int i = 0; i < count; ++i) table->columns[static_cast<size_t>(i)].append(select, i);
  }
  sqlite3_finalize(select);
  *out = table;
  return sqlite3_declare_vtab(db, declaration.c_str());
}

int column(sqlite3_vtab_cursor* base, sqlite3_context* context, int index) {
  const Cursor& cursor = cursor_of(base);
  const Column& values = cursor.columns[index];
  const uint8_t type = values.types[cursor.row];
  const int64_t word = values.words[cursor.row];
  if (type == SQLITE_INTEGER) {
    sqlite3_result_int64(context, word);
  } else if (type == SQLITE_FLOAT) {
    sqlite3_result_double(context, std::bit_cast<double>(word));
  } else if (type == SQLITE_TEXT) {
    sqlite3_result_text(context, values.text.data() + word, -1, SQLITE_TRANSIENT);
  }
  return SQLITE_OK;
}

constexpr sqlite3_module floor_module = [] {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xCreate = [](auto... arguments) { return connect(arguments...); };
  module.xBestIndex = [](sqlite3_vtab* /*table*/, sqlite3_index_info* /*info*/) {
    return SQLITE_OK;
  };
  module.xDisconnect = module.xDestroy = [](sqlite3_vtab* table) {
    delete static_cast<Table*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** out) {
    const std::vector<Column>& columns = static_cast<Table*>(table)->columns;
    *out = new Cursor{{}, columns.data(), 0, columns[0].types.size()};
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor* cursor) {
    delete static_cast<Cursor*>(cursor);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, auto... /*plan*/) {
    cursor_of(cursor).row = 0;
    return SQLITE_OK;
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    ++cursor_of(cursor).row;
    return SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return cursor_of(cursor).row >= cursor_of(cursor).rows ? 1 : 0;
  };
  module.xColumn = column;
  module.xRowid = [](sqlite3_vtab_cursor* cursor, sqlite3_int64* out) {
    *out = static_cast<sqlite3_int64>(cursor_of(cursor).row) + 1;
    return SQLITE_OK;
  };
  return module;
}();

}  // namespace

extern "C" int sqlite3_floor_init(sqlite3* db, char** /*message*/,
                                  const sqlite3_api_routines* api) {
  SQLITE_EXTENSION_INIT2(api)
  return sqlite3_create_module(db, "floor", &floor_module, nullptr);
}
