#include "engine/describe/preprocessing_fields.h"

namespace layerscope::describe {

Preprocessing read_preprocessing(const Fields& fields) {
  using P = Preprocessing;
  fields.allow_only("fit crop_fraction filter channel_order invert pixel_divisor mean deviation");
  Preprocessing steps;
  steps.fit = fields.choice<P::Fit>("fit", {{"center_crop", P::Fit::CenterCrop}, {"squash", P::Fit::Squash}});
  steps.crop_fraction = fields.number("crop_fraction", steps.crop_fraction);
  steps.filter = fields.choice<P::Filter>(
      "filter", {{"bilinear", P::Filter::Bilinear}, {"bicubic", P::Filter::Bicubic}, {"nearest", P::Filter::Nearest}});
  steps.channel_order =
      fields.choice<P::ChannelOrder>("channel_order", {{"rgb", P::ChannelOrder::Rgb}, {"bgr", P::ChannelOrder::Bgr}});
  steps.invert = fields.flag("invert");
  steps.pixel_divisor = static_cast<float>(fields.number("pixel_divisor", steps.pixel_divisor));
  for (size_t channel = 0; channel < steps.mean.size(); ++channel) {
    steps.mean[channel] = static_cast<float>(as_number(fields.each("mean", 3, 0)[channel], "mean"));
    steps.deviation[channel] = static_cast<float>(as_number(fields.each("deviation", 3, 1)[channel], "deviation"));
    if (steps.deviation[channel] <= 0) refuse("\"deviation\" must be above zero");
  }
  if (steps.pixel_divisor <= 0) refuse("\"pixel_divisor\" must be above zero");
  if (steps.crop_fraction < 0.1 || steps.crop_fraction > 1) refuse("\"crop_fraction\" must lie between 0.1 and 1");
  return steps;
}

Json preprocessing_json(const Preprocessing& steps) {
  return {{"fit", steps.fit == Preprocessing::Fit::Squash ? "squash" : "center_crop"},
          {"crop_fraction", steps.crop_fraction},
          {"filter", kFilterNames.at(static_cast<size_t>(steps.filter))},
          {"channel_order", steps.channel_order == Preprocessing::ChannelOrder::Bgr ? "bgr" : "rgb"},
          {"invert", steps.invert},
          {"pixel_divisor", steps.pixel_divisor},
          {"mean", steps.mean},
          {"deviation", steps.deviation}};
}

}  // namespace layerscope::describe
