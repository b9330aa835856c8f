// Prints the first HIP device's name and target, and then its transcript. The conformance tests are bound to the
// stand-ins when they are linked, so they reach a real runtime through this program.
#include <fmt/core.h>

#include "conformance/transcript.h"
#include "device/backends.h"

int main() try {
  const vramwalk::DeviceInfo device = vramwalk::list_devices("hip").at(0);
  fmt::print("{} {}\n", device.name, device.target);
  for (const std::string& line : vramwalk::transcript_of(device)) fmt::print("{}\n", line);
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
