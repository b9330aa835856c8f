#include "cli/commands.h"
#include "cli/common.h"
#include "device/backends.h"
#include "report/json.h"
#include "report/text.h"
#include "supervisor/discovery.h"

namespace vramwalk {

int list_command(bool json) {
  const Inventory inventory = discover(backend_names(), {}, {.health = true});
  show(json ? inventory_json(inventory) : inventory_text(inventory, output_palette()));
  return exit_code_of(inventory.gpus.empty() ? Verdict::incomplete : Verdict::pass);
}

}  // namespace vramwalk
