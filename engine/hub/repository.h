#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/graph/progress.h"

namespace layerscope::hub {

/// "owner/name" for that, for "hf-hub:owner/name" and for the model's page on huggingface.co; otherwise nothing.
std::optional<std::string> repository_name(std::string_view text);

/// The main branch of one model on the hub, and its folder in the cache that the huggingface_hub package also uses.
class Repository {
 public:
  /// Reads HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME, HF_ENDPOINT, HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT.
  explicit Repository(std::string name);

  std::optional<std::filesystem::path> cached(const std::string& file) const;

  /// The cached copy, without a word to the network; or else a download, which enters the cache only whole and checked.
  std::filesystem::path fetch(const std::string& file, const Progress& progress) const;

 private:
  struct Download {
    std::string commit;
    std::string blob;
    std::string bytes;
  };

  Download download(const std::string& file, const Progress& progress) const;
  std::filesystem::path store(const std::string& file, const Download& download) const;

  std::string name_;
  std::string endpoint_;
  std::filesystem::path folder_;
};

}  // namespace layerscope::hub
