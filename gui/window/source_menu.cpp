#include "gui/window/source_menu.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>

#include "engine/vision/cameras.h"
#include "gui/state/workbench.h"
#include "gui/style/text.h"

namespace layerscope::gui {

QMenu* make_source_menu(Workbench& workbench, QWidget* parent) {
  auto* menu = new QMenu("&Source", parent);
  const auto open = [&workbench](const QString& location) {
    if (!location.isEmpty()) workbench.open_source(location);
  };
  QAction* after_cameras = menu->addSeparator();
  menu->addAction("&Picture or video…", parent,
                  [=] { open(QFileDialog::getOpenFileName(parent, "Open a picture or a video")); });
  menu->addAction("&Folder…", parent, [=] { open(QFileDialog::getExistingDirectory(parent, "Open a folder")); });
  menu->addAction("&Stream…", parent, [=] {
    open(QInputDialog::getText(parent, "Open a stream", "Address, such as rtsp://camera.local/live").trimmed());
  });
  add_recent_menu(*menu, "&Recent sources", Recent::Sources, open);
  menu->addSeparator();
  menu->addAction("Bundled p&hotographs", parent, [=] { open(kSamplePhotos); });
  menu->addAction("Bundled &digits", parent, [=] { open(kSampleDigits); });

  // Cameras come and go, so they are listed anew each time.
  QObject::connect(menu, &QMenu::aboutToShow, menu, [=] {
    while (menu->actions().front() != after_cameras) delete menu->actions().front();
    const auto insert = [&](const QString& text) {
      auto* action = new QAction(plain_caption(text), menu);
      menu->insertAction(after_cameras, action);
      return action;
    };
    const std::vector<Camera> cameras = list_cameras();
    for (const Camera& camera : cameras) {
      QObject::connect(insert(from_utf8(camera.name + " (" + camera.device + ")")), &QAction::triggered, parent,
                       [open, device = from_utf8(camera.device)] { open(device); });
    }
    if (cameras.empty()) insert("No camera is connected")->setEnabled(false);
  });
  return menu;
}

void add_recent_menu(QMenu& parent, const QString& title, Recent list,
                     const std::function<void(const QString&)>& open) {
  QMenu* menu = parent.addMenu(title);
  QObject::connect(&parent, &QMenu::aboutToShow, menu, [=] {
    menu->clear();
    for (const QString& entry : recent(list)) menu->addAction(plain_caption(entry), menu, [=] { open(entry); });
    menu->menuAction()->setEnabled(!menu->isEmpty());
  });
}

}  // namespace layerscope::gui
