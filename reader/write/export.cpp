#include "reader/write/export.h"

#include "reader/io/path.h"
#include "reader/io/system.h"
#include "reader/write/destination.h"
#include "reader/write/file_changes.h"
#include "reader/write/file_names.h"
#include "reader/write/file_writer.h"

namespace pq {
namespace {

struct Job {
  std::string path;  // As the user gave it.
  std::string location;
  WritePlan plan;
  IfExists if_exists;
  const Context& context;

  PathInfo inspect(const std::string& place) const {
    return context.file_system(place)->inspect(place);
  }

  // Whether the destination exists. It must then be of the given type, and no link.
  bool exists_as(PathType type) const {
    const PathInfo info = inspect(location);
    if (info.is_link) fail(ErrorKind::usage, "it exists as a link, which writing does not follow");
    if (info.type == PathType::missing || info.type == type) return info.type == type;
    fail(ErrorKind::usage, type == PathType::folder
                               ? "it exists, and is not the folder that partition_by needs"
                               : "it exists, and is not a file; only partition_by writes a folder");
  }

  // An interrupt that came during the sync would fail the statement, so it undoes the changes too.
  void complete(FileChanges& changes) const {
    changes.sync();
    context.interrupt().check();
    changes.keep();
  }

  MakeDraft drafts_in(const std::string& folder) const {
    return [this, folder] { return std::make_unique<HiddenDraft>(context, folder); };
  }
};

class FileExport final : public Export {
 public:
  explicit FileExport(Job job)
      : Export(job.path),
        job_(std::move(job)),
        writer_(job_.plan, job_.context, job_.drafts_in(folder_above(job_.location))) {
    finds_file_to_replace();
    if (from_native(job_.path).ends_with('/'))
      fail(ErrorKind::usage, "name a file; only partition_by writes a folder");
    if (job_.inspect(folder_above(job_.location)).type != PathType::folder)
      fail(ErrorKind::io, "no such folder to write the file in");
  }

 private:
  bool finds_file_to_replace() const {
    if (!job_.exists_as(PathType::file)) return false;
    if (job_.if_exists == IfExists::fail)
      fail(ErrorKind::usage, "the file exists; overwrite=on replaces it");
    if (!is_parquet_file(job_.context.find_file(job_.path, job_.location)))
      fail(ErrorKind::usage, "the file exists and is not a Parquet file, so it is not replaced");
    return true;
  }

  void add_row(std::span<const Value> row, uint64_t number) override {
    writer_.add_row(row, number);
  }

  void publish() override {
    writer_.end_file();
    const std::vector<std::unique_ptr<Draft>> drafts = writer_.finish();
    FileChanges changes(job_.context);
    if (finds_file_to_replace()) {
      changes.replace_file(*drafts[0], job_.location);
    } else {
      changes.add_file(*drafts[0], job_.location);
    }
    job_.complete(changes);
  }

  Job job_;
  FileWriter writer_;
};

class FolderExport final : public Export {
 public:
  explicit FolderExport(Job job)
      : Export(job.path),
        job_(std::move(job)),
        is_new_(!job_.exists_as(PathType::folder)),
        // Files that others add from now on are not ours to remove.
        old_(is_new_ ? FolderSurvey() : survey()),
        work_folder_(is_new_ ? folder_above(job_.location) : job_.location),
        changes_(job_.context),
        rows_(job_.plan, std::make_shared<Scratch>(job_.context.output(), work_folder_)) {
    changes_.make_folders(work_folder_);
  }

 private:
  FolderSurvey survey() const {
    FolderSurvey found = survey_folder(job_.context, job_.location);
    if (found.has_files && job_.if_exists == IfExists::fail)
      fail(ErrorKind::usage, "the folder exists and has files; overwrite=on replaces them");
    return found;
  }

  void add_row(std::span<const Value> row, uint64_t /*number*/) override { rows_.add(row); }

  void publish() override {
    const std::vector<PartitionFile> files =
        rows_.write({0, UINT64_MAX}, job_.context, job_.drafts_in(work_folder_));
    if (is_new_) return publish_as_new_folder(files);
    if (job_.if_exists == IfExists::fail) survey();
    changes_.add_partition_files(files, job_.location);
    changes_.sync();
    for (const FileEntry& old : old_.visible_files) {
      if (is_parquet_file(old)) changes_.remove_file(old.location);
    }
    job_.complete(changes_);
    if (job_.if_exists == IfExists::overwrite) remove_empty_folders();
  }

  // The whole folder appears in one step.
  void publish_as_new_folder(std::span<const PartitionFile> files) {
    const std::string hidden = join_path(work_folder_, new_hidden_name());
    changes_.make_folders(hidden);
    changes_.add_partition_files(files, hidden);
    changes_.sync();
    changes_.move_folder(hidden, job_.location);
    job_.complete(changes_);
  }

  void remove_empty_folders() const {
    for (const std::string& folder : old_.folders) {
      if (last_name_of(folder).find('=') != std::string_view::npos)
        try_to([&] { job_.context.output()->remove_folder(folder); });
    }
  }

  Job job_;
  bool is_new_;
  FolderSurvey old_;
  std::string work_folder_;
  FileChanges changes_;
  PartitionedRows rows_;
};

}  // namespace

std::unique_ptr<Export> Export::start(const std::string& path, WritePlan plan, IfExists if_exists,
                                      const Context& context) {
  Job job = {.path = path,
             .location = destination_location(path, current_folder()),
             .plan = std::move(plan),
             .if_exists = if_exists,
             .context = context};
  return located([&] { return quote(path); },
                 [&]() -> std::unique_ptr<Export> {
                   refuse_inside_lake(context, job.location);
                   if (job.plan.keys().empty()) return std::make_unique<FileExport>(std::move(job));
                   return std::make_unique<FolderExport>(std::move(job));
                 });
}

void Export::add(std::span<const Value> row) {
  located([&] { return quote(path_); }, [&] { add_row(row, ++rows_); });
}

uint64_t Export::commit() {
  located([&] { return quote(path_); }, [&] { publish(); });
  return rows_;
}

}  // namespace pq
