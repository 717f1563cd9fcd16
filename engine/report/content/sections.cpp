#include "engine/report/content/sections.h"

#include "engine/report/content/cells.h"

namespace layerscope::content {

Section method(const Report& report) {
  std::string shapes;
  for (const Shape& shape : report.input_shapes) shapes += (shapes.empty() ? "" : ", ") + to_string(shape);
  Section section{
      "Method",
      Ink::Text,
      {fact_list(
          {{"Machine", conditions_of(report)},
           {"Timing", report.method},
           {"Precision", report.precision},
           {"Input", shapes},
           {"Source", report.source},
           {"Ranges from", report.calibration},
           {"Scored on", report.accuracy ? report.accuracy->folder : ""},
           {"SQNR", report.output_sqnr_db ? "Signal to error, against the precision of the model's file" : ""}})}};
  if (!report.command.empty()) {
    section.blocks.emplace_back(Paragraph{"To repeat it:", Ink::Faint});
    section.blocks.emplace_back(Command{report.command});
  }
  return section;
}

Document document_of(const Report& report) {
  Document document{report.model, "Layerscope " LAYERSCOPE_VERSION " report, " + report.created};
  for (const auto make : {verdict, comparison, measured, accuracy, pictures, method, layers, simulated}) {
    if (Section section = make(report); !section.blocks.empty()) document.sections.push_back(std::move(section));
  }
  return document;
}

}  // namespace layerscope::content
