// Prints the rows of a Parquet file, without SQLite:
//
//   read_rows FILE [FIRST_ROW_GROUP END_ROW_GROUP]

#include <sqlite_parquet.h>

#include <iostream>
#include <string>
#include <variant>

namespace {

struct Printer {
  void operator()(sqlite_parquet::Null /*null*/) const { std::cout << "NULL"; }
  void operator()(sqlite_parquet::Blob blob) const { std::cout << blob.size() << " bytes"; }
  void operator()(const auto& value) const { std::cout << value; }
};

void print_rows(const std::string& path, sqlite_parquet::RowGroupInterval row_groups) {
  const sqlite_parquet::Reader reader(path);
  std::cout << "row";
  for (const sqlite_parquet::Column& column : reader.columns()) std::cout << '\t' << column.name;
  for (sqlite_parquet::RowCursor rows = reader.rows({row_groups}); rows.next();) {
    std::cout << '\n' << rows.row_number();
    // One value is `rows.get(0)`, or `rows.get("name")`.
    for (const sqlite_parquet::Value& value : rows.values()) {
      std::cout << '\t';
      std::visit(Printer(), value);
    }
  }
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 4) {
    std::cerr << "usage: read_rows FILE [FIRST_ROW_GROUP END_ROW_GROUP]\n";
    return 2;
  }
  try {
    sqlite_parquet::RowGroupInterval row_groups;
    if (argc == 4) row_groups = {std::stoull(argv[2]), std::stoull(argv[3])};
    print_rows(argv[1], row_groups);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
