#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

/// The pieces that a report's page is made of.
namespace layerscope::html {

/// Markup. Text becomes markup only by being escaped, which also removes credentials from URLs.
class Html {
 public:
  Html() = default;
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}

  /// For markup that the program itself wrote.
  static Html trusted(std::string markup);

  Html& operator+=(const Html& more);
  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

struct Attribute {
  std::string_view name;
  Html value;
};

Html element(std::string_view tag, std::initializer_list<Attribute> attributes, std::initializer_list<Html> content);
Html element(std::string_view tag, std::initializer_list<Html> content);
/// An element with a class of the page's style sheet.
Html styled(std::string_view tag, std::string_view style, std::initializer_list<Html> content);

/// A large figure under its caption.
Html card(const Html& caption, const Html& figure, const Html& remark);

/// A coloured length within a track(); `share` is from 0 to 1.
Html bar(std::string_view style, double share, const Html& hint = {});
Html track(const Html& bars);

struct Column {
  std::string_view title;
  bool numeric = false;
};
Html table(std::initializer_list<Column> columns, const Html& rows);
Html number_cell(const Html& content);

Html page(const Html& title, const Html& body);

}  // namespace layerscope::html
