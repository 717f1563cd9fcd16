#pragma once

#include <functional>

#include "engine/workflow/model_options.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace layerscope {

/// Reads "input=1,3,224,224". A refusal goes after the name of the option or field.
void bind_shape(InputBinding& binding, const std::string& text);

/// Declares `--precision`, `--recipe` and the other model options; parsing fills `options`. The caller declares the
/// positional MODEL, which the window does not require.
void add_model_options(CLI::App& command, ModelOptions& options);

/// Declares `--load-plugin`, which loads its files while the arguments are parsed. add_model_options() includes it.
void add_plugin_file_option(CLI::App& command);

/// An option whose text `take` reads. What that refuses counts as a wrong call.
CLI::Option* add_text_option(CLI::App& command, const std::string& name, const std::string& value_name,
                             const std::string& help, const std::function<void(const std::string&)>& take);

}  // namespace layerscope
