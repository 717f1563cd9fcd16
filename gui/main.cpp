#include <CLI/CLI.hpp>
#include <iostream>

#include "engine/workflow/model_arguments.h"
#include "gui/window/application.h"

int main(int argc, char** argv) try {
  layerscope::ModelOptions options;
  std::string source;
  CLI::App command("Shows a neural network at work on a camera, layer by layer and at any precision.", "layerscope");
  command.add_option("MODEL", options.model, "An .onnx file, a description, a bundled or hub name, or a workspace");
  command.add_option("--source", source, "A camera number or device, a video, a stream URL, an image or a folder");
  layerscope::add_model_options(command, options);
  try {
    command.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return command.exit(error) == 0 ? 0 : 2;
  }
  return layerscope::gui::run_application(argv, options, source);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
