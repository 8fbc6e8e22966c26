#include <gmock/gmock.h>

#include <QApplication>

#include "base/process.hpp"
#include "gui/widgets/theme.hpp"

int main(int argc, char** argv) {
  const meshplan::Scratch settings;
  qputenv("XDG_CONFIG_HOME", settings.path().c_str());
  qputenv("XDG_RUNTIME_DIR", settings.path().c_str());
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("HF_HUB_OFFLINE", "1");
  qputenv("CUDA_VISIBLE_DEVICES", "");
  testing::InitGoogleMock(&argc, argv);
  const QApplication app(argc, argv);
  QApplication::setOrganizationName("meshplan");
  meshplan::gui::set_theme(meshplan::chart::Theme::light);
  return RUN_ALL_TESTS();
}
