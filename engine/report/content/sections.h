#pragma once

#include "engine/report/document/document.h"
#include "engine/report/report.h"

/// The sections of a report as people read it. One that has nothing to show has no blocks.
namespace layerscope::content {

using namespace document;

Section verdict(const Report& report);
Section comparison(const Report& report);
Section measured(const Report& report);
Section accuracy(const Report& report);
Section pictures(const Report& report);
Section simulated(const Report& report);
Section method(const Report& report);
Section layers(const Report& report);

Document document_of(const Report& report);

}  // namespace layerscope::content
