#pragma once

#include "reader/remote/remote_file_system.h"
#include "reader/remote/s3/listing.h"

namespace pq {

/// `s3://`, where a folder is a prefix that some key has.
class S3FileSystem final : public RemoteFileSystem {
 public:
  using RemoteFileSystem::RemoteFileSystem;

  std::vector<FolderEntry> list(const std::string& folder) const override;
  std::optional<std::vector<FolderEntry>> list_tree(const std::string& folder,
                                                    const TreeFilter& filter) const override;
  std::shared_ptr<const File> open(const FileEntry& entry) const override;

 private:
  class ObjectOrFolder;

  std::shared_ptr<Inspection> start_inspection(const std::string& location,
                                               const Url& url) const override;
  S3Settings settings_for(const Url& url) const;
  Requester requester_of(Url target, S3Settings settings) const;
  S3Listing listing_of(Url folder, S3Settings settings) const;
  std::vector<FolderEntry> list_by(const std::string& folder, const S3Listing::Query& query,
                                   const TreeFilter::FolderTest& wants_folder) const;
};

}  // namespace pq
