#include "reader/lake/hudi/commit_metadata.h"

#include <algorithm>

#include "reader/base/text.h"
#include "reader/io/path.h"
#include "reader/lake/document/avro.h"

namespace pq::hudi {
namespace {

bool is_instant(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

CommitMetadata from_record(Datum record) {
  if (!record.is_object()) corrupt("it is no commit");
  CommitMetadata commit;
  for (const Datum partition : record["partitionToWriteStats"]) {
    for (const Datum write : partition) {
      const std::string_view path = write["path"].text_or("");
      if (path.empty()) continue;
      std::optional<FileName> file = FileName::parse(last_name_of(path));
      if (!file) {
        fail(ErrorKind::unsupported, "it wrote ", quote(path),
             ", which is not named as Hudi's Parquet and log files are");
      }
      const std::string_view previous = write["prevCommit"].text_or("");
      commit.writes.push_back(
          {.partition = std::string(partition.key()),
           .file = *std::move(file),
           .previous_instant = std::string(is_instant(previous) ? previous : "")});
    }
  }
  for (const Datum partition : record["partitionToReplaceFileIds"]) {
    for (const Datum id : partition) {
      commit.replaced.push_back({std::string(partition.key()), std::string(id.text())});
    }
  }
  commit.schema = record["extraMetadata"]["schema"].text_or("");
  if (record["operationType"].is_string()) commit.operation = record["operationType"].text();
  return commit;
}

}  // namespace

// `<file id>_<write token>_<instant>.parquet`, or `.<file id>_<instant>.log.<version>_<token>`.
std::optional<FileName> FileName::parse(std::string_view name) {
  const size_t log = name.find(".log.");
  const bool is_log = name.starts_with('.') && log != std::string_view::npos && log != 0;
  if (is_log ? name.ends_with(".crc") || name.ends_with(".cdc") : !name.ends_with(".parquet")) {
    return std::nullopt;
  }
  const std::string_view stem = is_log ? name.substr(1, log - 1) : name.substr(0, name.rfind('.'));
  const size_t last = stem.rfind('_');
  if (last == std::string_view::npos || stem.starts_with('.')) return std::nullopt;
  const std::string_view instant = stem.substr(last + 1);
  if (!is_instant(instant)) return std::nullopt;
  return FileName{.name = std::string(name),
                  .file_id = std::string(stem.substr(0, stem.find('_'))),
                  .instant = std::string(instant),
                  .is_log = is_log};
}

CommitMetadata CommitMetadata::parse(std::string_view bytes) {
  if (!is_avro_file(bytes)) return from_record(Json(bytes).root());
  AvroReader reader(bytes);
  return from_record(reader.next().value_or(Datum()));
}

}  // namespace pq::hudi
