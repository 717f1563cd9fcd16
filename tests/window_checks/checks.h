#pragma once

#include <QString>
#include <functional>

namespace layerscope::gui {

class MainWindow;
class Workbench;

// Each prints rows of a Markdown table, and returns whether every figure meets its limit.
bool check_speed(MainWindow& window, const QString& model);
bool check_large_graph(MainWindow& window);
bool check_soak(MainWindow& window, int seconds);

void run_events(int milliseconds);
/// Runs events until the condition holds, which it tries after each of them.
void run_events_until(const std::function<bool()>& condition);
bool is_settled(Workbench& workbench);
/// Prints a row, and returns `met`.
bool print_figure(const QString& name, const QString& value, const QString& limit = {}, bool met = true);

}  // namespace layerscope::gui
