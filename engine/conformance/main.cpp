// The suite as a program that needs no library, for small boards and emulators.
#include <algorithm>
#include <charconv>
#include <iostream>

#include "engine/conformance/suite.h"
#include "engine/graph/error.h"
#include "engine/runtime/device.h"

namespace layerscope::conformance {
namespace {

constexpr const char* kUsage = "layerscope-conformance [--kind NAME] [--seed N] [--cases N] [PLUGIN | FILE]...";

int whole_number(const std::string& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0) refuse('"', text, "\" is no count");
  return number;
}

Plugin named_plugin(const std::string& name) {
  if (const std::optional<Device> device = find_device(name)) return device->plugin;
  std::string labels;
  for (const Plugin& plugin : installed_plugins()) {
    if (plugin.label() == name || plugin.name() == name) return plugin;
    labels += ' ' + plugin.label();
  }
  if (!std::filesystem::exists(name)) refuse(name, " is no file, and none of", labels);
  return load_plugin_file(name);
}

bool check(const std::vector<std::string>& words) {
  SuiteOptions options;
  std::vector<Plugin> plugins;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool has_value = word + 1 != words.end();
    if (*word == "--kind" && has_value) {
      options.kind = *++word;
    } else if (*word == "--seed" && has_value) {
      options.first_seed = whole_number(*++word);
    } else if (*word == "--cases" && has_value) {
      options.cases = whole_number(*++word);
    } else if (word->starts_with("--")) {
      refuse("Usage: ", kUsage);
    } else {
      plugins.push_back(named_plugin(*word));
    }
  }
  const std::vector<Verdict> verdicts = check_plugins(plugins.empty() ? installed_plugins() : plugins, options);
  for (const Verdict& verdict : verdicts) {
    for (const Tally& tally : verdict.kinds) {
      for (const std::string& failure : tally.failures) std::cout << verdict.plugin << ' ' << failure << '\n';
    }
    std::cout << verdict.plugin << ": " << verdict.total(&Tally::run) << " cases of " << verdict.total(&Tally::offered)
              << " run, " << verdict.total(&Tally::failed) << " failed\n";
  }
  return std::ranges::all_of(verdicts, &Verdict::passed);
}

}  // namespace
}  // namespace layerscope::conformance

int main(int argc, char** argv) try {
  return layerscope::conformance::check({argv + 1, argv + argc}) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
