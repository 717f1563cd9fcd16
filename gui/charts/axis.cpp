#include "gui/charts/axis.h"

#include <algorithm>
#include <cmath>

#include "gui/style/text.h"

namespace layerscope::gui {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is at least `step`.
double round_step(double step) {
  const double power = std::pow(10, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= step) return factor * power;
  }
  return 10 * power;
}

}  // namespace

void Axis::fit(double least, double greatest) {
  if (logarithmic) {
    low = std::pow(10, std::floor(std::log10(least)));
    high = std::max(10 * low, std::pow(10, std::ceil(std::log10(greatest))));
    return;
  }
  if (from_zero) std::tie(least, greatest) = std::pair(std::min(least, 0.0), std::max(greatest, 0.0));
  const double step = round_step(greatest > least ? (greatest - least) / 10 : std::max(std::abs(least) / 10, 1.0));
  low = std::floor(least / step) * step;
  high = std::max(low + step, std::ceil(greatest / step) * step);
}

double Axis::fraction_of(double value) const {
  return logarithmic ? std::log(std::max(value, low / 10) / low) / std::log(high / low) : (value - low) / (high - low);
}

double Axis::value_at(double fraction) const {
  return logarithmic ? low * std::pow(high / low, fraction) : low + fraction * (high - low);
}

std::vector<double> Axis::ticks(int count) const {
  std::vector<double> values;
  if (!(high > low) || !std::isfinite(high - low)) return values;
  const double first = logarithmic ? std::log10(low) : low;
  const double last = logarithmic ? std::log10(high) : high;
  const double step = std::max(round_step((last - first) / std::max(count, 1)), logarithmic ? 1.0 : 0.0);
  const double first_index = std::ceil(first / step - 1e-9);
  for (int index = 0; index <= count + 1 && first_index + index <= last / step + 1e-9; ++index) {
    const double value = (first_index + index) * step;
    values.push_back(logarithmic ? std::pow(10, value) : value);
  }
  return values;
}

QString Axis::text(double value) const { return format ? format(value) : value_text(value); }

}  // namespace layerscope::gui
