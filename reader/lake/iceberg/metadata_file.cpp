#include "reader/lake/iceberg/metadata_file.h"

#include <algorithm>

#include "reader/base/text.h"
#include "reader/io/path.h"
#include "reader/lake/lake_format.h"

namespace pq::iceberg {
namespace {

Place metadata_folder(const TableFolder& folder) { return folder.root() / "metadata"; }

// From `v7.metadata.json` or `00007-<uuid>.metadata.json`; -1 for a name with no version.
int64_t version_of(std::string_view name) {
  if (name.starts_with('v')) name.remove_prefix(1);
  return parse_integer(name.substr(0, name.find_first_of(".-"))).value_or(-1);
}

std::optional<FileEntry> find_stem(const TableFolder& folder, std::string_view stem) {
  for (const char* ending : {".metadata.json", ".gz.metadata.json", ".metadata.json.gz"}) {
    if (auto file = folder.find_if_there(metadata_folder(folder) / concat(stem, ending))) {
      return file;
    }
  }
  return std::nullopt;
}

// A commit is the next numbered file appearing. The hint is written after that, or not at all.
std::optional<FileEntry> find_numbered(const TableFolder& folder, int64_t version) {
  std::optional<FileEntry> newest;
  for (; version < INT64_MAX; ++version) {
    std::optional<FileEntry> next = find_stem(folder, concat("v", version));
    if (!next) break;
    newest = std::move(next);
  }
  return newest;
}

// The file with this version or, if none is given, with the highest.
std::optional<FileEntry> find_listed(const TableFolder& folder, std::optional<int64_t> wanted) {
  std::vector<std::string> best;
  for (FolderEntry& entry : folder.list(metadata_folder(folder))) {
    if (!is_iceberg_metadata_name(entry.name)) continue;
    const int64_t version = version_of(entry.name);
    if (wanted && version != *wanted) continue;
    if (!best.empty() && version > version_of(best[0])) best.clear();
    if (best.empty() || version == version_of(best[0])) best.push_back(std::move(entry.name));
  }
  if (best.empty()) return std::nullopt;
  if (best.size() > 1) {
    std::ranges::sort(best);
    fail(ErrorKind::io, quote(metadata_folder(folder).path), ": ", quote(best[0]), " and ",
         quote(best[1]), " have the same version, and only a catalog knows which was committed; ",
         "give the path of that file");
  }
  return folder.find(metadata_folder(folder) / best[0]);
}

// A hint is a version, or a file's name with or without its ending.
std::optional<FileEntry> follow_hint(const TableFolder& folder, std::string_view hint) {
  if (last_name_of(hint) != hint || hint.find('\0') != std::string_view::npos) return std::nullopt;
  if (is_iceberg_metadata_name(hint)) return folder.find_if_there(metadata_folder(folder) / hint);
  const std::optional<int64_t> version = parse_integer(hint);
  if (!version) return find_stem(folder, hint);
  std::optional<FileEntry> file = find_numbered(folder, *version);
  return file ? file : find_listed(folder, version);
}

}  // namespace

FileEntry find_metadata_file(const TableFolder& folder) {
  constexpr size_t max_hint_bytes = 200;
  const auto hint_file = folder.find_if_there(metadata_folder(folder) / "version-hint.text");
  if (hint_file && hint_file->size <= max_hint_bytes) {
    const Buffer<char> bytes = read_whole(*hint_file);
    if (const std::string_view hint = trim(view(bytes)); !hint.empty()) {
      if (std::optional<FileEntry> file = follow_hint(folder, hint)) return *std::move(file);
      fail(ErrorKind::io, quote(hint_file->path), ": no metadata file has the version ",
           quote(hint));
    }
  }
  std::optional<FileEntry> file = find_listed(folder, std::nullopt);
  if (!file) fail(ErrorKind::io, quote(metadata_folder(folder).path), ": no metadata file");
  return *std::move(file);
}

}  // namespace pq::iceberg
