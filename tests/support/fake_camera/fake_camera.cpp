#include "tests/support/fake_camera/fake_camera.h"

#include <cstdlib>
#include <memory>

#include "tests/support/fake_camera/driver.h"

namespace layerscope::testing {
namespace {

const std::unique_ptr<FakeCamera> kPreloadedCamera = []() -> std::unique_ptr<FakeCamera> {
  const char* picture = std::getenv("LAYERSCOPE_FAKE_CAMERA");
  return picture == nullptr ? nullptr : std::make_unique<FakeCamera>(CameraOptions{picture});
}();

}  // namespace

FakeCamera::FakeCamera(const CameraOptions& options) { CameraDriver::instance().plug_in(options); }

FakeCamera::~FakeCamera() { set_state(CameraState::Unplugged); }

void FakeCamera::set_state(CameraState state) { CameraDriver::instance().set_state(state); }

int FakeCamera::open_attempts() const { return CameraDriver::instance().open_attempts(); }

}  // namespace layerscope::testing
