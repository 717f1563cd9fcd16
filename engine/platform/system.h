#pragma once

#include <filesystem>

/// What the standard library cannot ask of the operating system. The folder `systems` has the answers of each, to this
/// header and to pages.h, shared_library.h and machine.h.
namespace layerscope {

/// The file of the program or shared library that holds the engine, with links resolved.
std::filesystem::path program_path();

/// Why the file or folder cannot be read, if so. It is not opened, which for a pipe would block.
std::error_code obstacle_to_reading(const std::filesystem::path& path);

/// Waits until the disk holds the file, where the system can tell.
void flush_to_disk(const std::filesystem::path& path);

bool error_output_is_terminal();

/// Sets an environment variable unless it is set. Only for the time before threads run.
void set_environment_default(const char* name, const char* value);

}  // namespace layerscope
