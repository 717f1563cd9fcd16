#include "engine/vision/labelled_folder.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "engine/graph/error.h"
#include "engine/vision/image_file.h"

namespace layerscope {
namespace {

/// For each name that a folder may have, the classes that it could mean.
using ClassNames = std::map<std::string, std::set<int>>;

/// For each folder, its class if it has one.
using FolderClasses = std::vector<std::optional<int>>;

/// Lower case without spaces and punctuation, so "Great_white-shark" is "great white shark".
std::string comparable(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (letter >= 0x80) {
      letters += static_cast<char>(letter);
    } else if (std::isalnum(letter) != 0) {
      letters += static_cast<char>(std::tolower(letter));
    }
  }
  return letters;
}

/// The parts of a label such as "n01440764 tench, Tinca tinca": a leading id, and each name between commas.
std::vector<std::string> label_parts(std::string_view label) {
  std::vector<std::string> parts;
  const std::string_view first_word = label.substr(0, label.find(' '));
  if (first_word.size() > 1 && std::isalpha(static_cast<unsigned char>(first_word.front())) != 0 &&
      first_word.find_first_not_of("0123456789", 1) == std::string_view::npos) {
    parts.push_back(comparable(first_word));
    label.remove_prefix(first_word.size());
  }
  std::istringstream names{std::string(label)};
  for (std::string name; std::getline(names, name, ',');) parts.push_back(comparable(name));
  return parts;
}

/// A name as it is written wins over a loose match of the whole, and that over a match of a part.
ClassNames class_names(const std::vector<std::string>& labels) {
  ClassNames exact;
  ClassNames loose;
  ClassNames parts;
  for (int index = 0; index < std::ssize(labels); ++index) {
    exact["/" + labels[index]].insert(index);  // no folder's name has a slash
    loose[comparable(labels[index])].insert(index);
    for (const std::string& part : label_parts(labels[index])) parts[part].insert(index);
  }
  exact.merge(loose);
  exact.merge(parts);
  exact.erase("");
  return exact;
}

FolderClasses match_names(const std::vector<std::string>& folders, const std::vector<std::string>& labels) {
  const ClassNames names = class_names(labels);
  FolderClasses classes;
  for (const std::string& folder : folders) {
    auto match = names.find("/" + folder);
    if (match == names.end()) match = names.find(comparable(folder));
    if (match != names.end() && match->second.size() > 1) {
      refuse("The sub-folder \"", folder, "\" could be class ", *match->second.begin(), " or ", *match->second.rbegin(),
             ", which share that label; name the sub-folders by class index or id");
    }
    classes.push_back(match == names.end() ? std::nullopt : std::optional(*match->second.begin()));
  }
  return classes;
}

FolderClasses match_numbers(const std::vector<std::string>& folders) {
  FolderClasses numbers;
  for (const std::string& folder : folders) {
    int number = 0;
    const auto [end, error] = std::from_chars(folder.data(), folder.data() + folder.size(), number);
    const bool is_number = error == std::errc() && end == folder.data() + folder.size() && number >= 0;
    numbers.push_back(is_number ? std::optional(number) : std::nullopt);
  }
  return numbers;
}

size_t first_unmatched(const FolderClasses& classes, int class_count) {
  return std::ranges::find_if(classes, [&](const auto& index) { return index.value_or(class_count) >= class_count; }) -
         classes.begin();
}

/// Sorted order is a guess, so it must not contradict what the names do say.
bool sorted_order_is_plausible(const FolderClasses& by_label, const FolderClasses& numbers) {
  for (int position = 0; position < std::ssize(by_label); ++position) {
    if (by_label[position].value_or(position) != position) return false;
  }
  const bool all_numbers = std::ranges::find(numbers, std::optional<int>()) == numbers.end();
  return !all_numbers || std::ranges::is_sorted(numbers);
}

std::pair<FolderClasses, std::string> match_classes(const std::vector<std::string>& folders, const Model& model,
                                                    int class_count) {
  const FolderClasses by_id = match_names(folders, model.label_ids);
  if (first_unmatched(by_id, class_count) == folders.size()) return {by_id, "label ids"};
  const FolderClasses by_label = match_names(folders, model.labels);
  if (first_unmatched(by_label, class_count) == folders.size()) return {by_label, "labels"};
  const FolderClasses numbers = match_numbers(folders);
  if (first_unmatched(numbers, class_count) == folders.size()) return {numbers, "class indices"};

  if (std::ssize(folders) == class_count && sorted_order_is_plausible(by_label, numbers)) {
    FolderClasses positions(folders.size());
    std::iota(positions.begin(), positions.end(), 0);
    return {positions, "sorted order"};
  }
  const size_t culprit = std::max({first_unmatched(by_id, class_count), first_unmatched(by_label, class_count),
                                   first_unmatched(numbers, class_count)});
  refuse("The sub-folder \"", folders[culprit], "\" is no class of ", model.name,
         ". Name every sub-folder by its class index (0 to ", class_count - 1, ") or by its label",
         model.labels.empty() ? ", which needs a labels file" : "");
}

}  // namespace

LabelledFolder read_labelled_folder(const std::filesystem::path& folder, const Model& model, int class_count) {
  std::vector<std::string> names;
  for (const auto& subfolder : list_subfolders(folder)) names.push_back(subfolder.filename().string());
  if (names.empty()) refuse(folder.string(), " has no sub-folders; it needs one for each class, with its images");

  const auto [classes, matched_by] = match_classes(names, model, class_count);
  LabelledFolder labelled{.matched_by = matched_by};
  for (size_t index = 0; index < names.size(); ++index) {
    for (auto& path : list_images(folder / names[index])) {
      labelled.images.push_back({std::move(path), classes[index].value_or(0)});
    }
  }
  if (labelled.images.empty()) refuse("The sub-folders of ", folder.string(), " hold no images");
  return labelled;
}

}  // namespace layerscope
