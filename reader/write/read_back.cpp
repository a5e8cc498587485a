#include "reader/write/read_back.h"

#include <deque>

#include "reader/column/column_reader.h"

namespace pq {
namespace {

struct ChunkReader {
  ChunkReader(const ChunkSource& source, const MappingOptions& options)
      : chunk(source),
        mapping(source.leaf->type, options),
        reader(chunk, mapping, ValueForm::sql) {}

  Chunk chunk;
  Mapping mapping;
  LeafColumnReader reader;
  Vector values;
};

}  // namespace

void read_back(const Draft& draft, const WritePlan& plan, const Interrupt& interrupt,
               const std::function<void(std::span<const Value>)>& on_row) {
  constexpr uint64_t rows_at_a_time = 1024;
  const std::shared_ptr<const ParquetFile> file = draft.open("the file being written");
  const std::shared_ptr<const File> pin = file->pin();
  ScanStats stats;
  std::vector<Value> row(plan.stored().size());
  for (size_t group = 0; group < file->footer().row_group_count(); ++group) {
    interrupt.check();
    std::deque<ChunkReader> columns;
    for (const Field* leaf : file->schema().leaves()) {
      // A decimal that was asked for may have more digits than a real holds.
      const OutputColumn& column = plan.columns()[plan.stored()[columns.size()]];
      columns.emplace_back(
          ChunkSource{.file = file.get(), .row_group = group, .leaf = leaf, .stats = &stats},
          MappingOptions{.decimals_as_text = column.type.has_value()});
    }
    const uint64_t rows = file->footer().rows(group);
    for (uint64_t first = 0; first < rows; first += rows_at_a_time) {
      const Selection selection = {.base = first, .count = std::min(rows_at_a_time, rows - first)};
      for (ChunkReader& column : columns) {
        column.values.reset();
        column.reader.read(selection, column.values);
      }
      for (size_t i = 0; i < selection.count; ++i) {
        for (size_t column = 0; column < row.size(); ++column)
          row[column] = columns[column].values.at(i);
        on_row(row);
      }
    }
  }
}

}  // namespace pq
