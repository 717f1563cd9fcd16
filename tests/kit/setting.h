#pragma once

#include <QByteArray>
#include <string>

namespace layerscope::testing {

/// An environment variable, for as long as this lives.
class Setting {
 public:
  Setting(const char* name, const std::string& value)
      : name_(name), was_set_(qEnvironmentVariableIsSet(name)), earlier_(qgetenv(name)) {
    qputenv(name, value.c_str());
  }
  ~Setting() { was_set_ ? qputenv(name_, earlier_) : qunsetenv(name_); }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

 private:
  const char* name_;
  bool was_set_;
  QByteArray earlier_;
};

}  // namespace layerscope::testing
