#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace pq {

/// The section of `~/.aws/config` and `~/.aws/credentials` that `AWS_PROFILE` names. The files are
/// read when first needed.
class AwsProfile {
 public:
  std::optional<std::string> find(const std::string& name);
  /// Throws if a profile was named and neither file has it.
  void check_exists();

 private:
  void load();
  void read_section(std::string_view text, std::string_view section);

  std::map<std::string, std::string> values_;
  bool is_loaded_ = false;
  bool exists_ = false;
};

}  // namespace pq
