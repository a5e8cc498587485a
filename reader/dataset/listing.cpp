#include "reader/dataset/listing.h"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_set>

#include "reader/base/text.h"
#include "reader/dataset/glob.h"
#include "reader/io/path.h"

namespace pq {
namespace {

bool has_parquet_extension(std::string_view name) {
  const size_t dot = name.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : name.substr(dot + 1);
  return equal_ignoring_case(extension, "parquet") || equal_ignoring_case(extension, "parq") ||
         equal_ignoring_case(extension, "pq");
}

bool starts_with_magic(const FileEntry& entry) {
  if (entry.size < 4) return false;
  Buffer<char> head;
  located([&] { return quote(entry.path); }, [&] { entry.open()->read(0, 4, head); });
  return view(head) == "PAR1";
}

// Walks one folder or glob. A folder's state is the set of pattern levels that its entries may
// match; the level past the last matches everything, which makes a folder a glob with no levels.
class Walker {
 public:
  Walker(const ResolvedPath& root, const Context& context, const KnownFileTest& is_known)
      : root_(root), context_(context), is_known_(is_known) {}

  std::vector<ListedFile> run() {
    Folder top = {"", root_.start.version, {}};
    enter(0, top.levels);
    pending_.push_back(std::move(top));
    while (!pending_.empty()) {
      const Folder folder = std::move(pending_.front());
      pending_.pop_front();
      // Links may loop, or lead to a folder that was listed under its own name.
      if (visited_.insert(folder.identity).second) list(folder);
    }
    return std::move(files_);
  }

 private:
  using Levels = std::set<size_t>;

  struct Folder {
    std::string relative;
    std::string identity;
    Levels levels;
  };

  size_t matched() const { return root_.pattern.size(); }

  void enter(size_t level, Levels& levels) const {
    levels.insert(level);
    while (level < matched() && root_.pattern[level] == "**") levels.insert(++level);
  }

  Levels levels_below(const Folder& folder, const std::string& name) const {
    const bool is_hidden =
        name[0] == '.' || (name[0] == '_' && name.find('=') == std::string::npos);
    Levels next;
    for (const size_t level : folder.levels) {
      if (level == matched() || root_.pattern[level] == "**") {
        if (!is_hidden) enter(level, next);
      } else if (root_.pattern[level] == name ||
                 (!is_hidden && glob_matches(root_.pattern[level], name))) {
        enter(level + 1, next);
      }
    }
    return next;
  }

  void list(const Folder& folder) {
    const std::string location = join_path(root_.start.location, folder.relative);
    std::vector<FolderEntry> entries = root_.start.system->list(location);
    std::sort(entries.begin(), entries.end(),
              [](const FolderEntry& a, const FolderEntry& b) { return a.name < b.name; });
    for (const FolderEntry& entry : entries) {
      if (++entries_seen_ % 256 == 0) context_.interrupt().check();
      Levels levels = levels_below(folder, entry.name);
      if (!levels.empty()) visit(folder, entry, std::move(levels));
    }
  }

  void visit(const Folder& folder, const FolderEntry& listed, Levels levels) {
    const std::string& name = listed.name;
    std::string relative = join_path(folder.relative, name);
    std::string location = join_path(root_.start.location, relative);
    PathInfo info = listed.info ? *listed.info : root_.start.system->inspect(location);
    FileEntry entry = {.path = join_path(root_.start.path, relative),
                       .location = std::move(location),
                       .size = info.size,
                       .version = std::move(info.version),
                       .system = root_.start.system};
    if (info.type == PathType::folder) {
      if (info.is_link) context_.confinement().check(entry.location, entry.path);
      // Linked folders wait, so that a folder is listed under its own name if it has one here.
      pending_.insert(info.is_link ? pending_.end() : pending_.begin(),
                      {std::move(relative), std::move(entry.version), std::move(levels)});
      return;
    }
    if (!levels.contains(matched()) || name[0] == '_' || name[0] == '.') return;
    const bool is_named_parquet = has_parquet_extension(name);
    if (info.type == PathType::file) {
      if (info.is_link) context_.confinement().check(entry.location, entry.path);
      if (info.size != 0 && (is_named_parquet || is_known_(entry) || starts_with_magic(entry))) {
        files_.push_back({std::move(entry), folder.relative});
      }
    } else if (is_named_parquet && info.type == PathType::special) {
      refuse_special(entry.path);
    } else if (is_named_parquet && info.type == PathType::broken_link) {
      fail(ErrorKind::io, quote(entry.path), ": no such file; the link leads nowhere");
    }
  }

  const ResolvedPath& root_;
  const Context& context_;
  const KnownFileTest& is_known_;

  std::deque<Folder> pending_;
  std::unordered_set<std::string> visited_;
  std::vector<ListedFile> files_;
  size_t entries_seen_ = 0;
};

std::vector<ListedFile> list_path(PathResolver& path, const Context& context,
                                  const KnownFileTest& is_known) {
  for (const ResolvedPath& resolved : path.resolve(context)) {
    std::vector<ListedFile> files = resolved.type == PathType::file
                                        ? std::vector<ListedFile>{{resolved.start, ""}}
                                        : Walker(resolved, context, is_known).run();
    if (files.empty()) continue;
    path.settle(resolved);
    return files;
  }
  fail(ErrorKind::io, quote(path.path()), ": no files match");
}

// The same for every spelling of a file's folder. Two links to one file are two files.
std::string identity(const FileEntry& entry) {
  const PathInfo folder = entry.system->inspect(join_path(parent_of(entry.location), "."));
  return join_path(folder.version, last_name_of(entry.location));
}

}  // namespace

std::vector<ListedFile> list_files(std::vector<PathResolver>& paths, const Context& context,
                                   const KnownFileTest& is_known) {
  std::vector<ListedFile> files;
  std::unordered_set<std::string> seen;
  for (PathResolver& path : paths) {
    for (ListedFile& file : list_path(path, context, is_known)) {
      if (paths.size() == 1 || seen.insert(identity(file.entry)).second)
        files.push_back(std::move(file));
    }
  }
  std::sort(files.begin(), files.end(),
            [](const ListedFile& a, const ListedFile& b) { return a.entry.path < b.entry.path; });
  return files;
}

}  // namespace pq
