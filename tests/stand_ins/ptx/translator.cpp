#include "stand_ins/ptx/translator.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "stand_ins/ptx/arithmetic.h"
#include "stand_ins/ptx/defects.h"
#include "stand_ins/ptx/matrix.h"
#include "stand_ins/ptx/memory_access.h"
#include "stand_ins/ptx/moves.h"

namespace vramwalk::sim::ptx {
namespace {

// The operands of a branch include its label.
struct Meaning {
  Flow flow = Flow::next;
  Operation operation;
};

std::optional<Meaning> meaning_of(std::string_view opcode) {
  if (opcode == "bra" || opcode == "bra.uni") return Meaning{Flow::branch, {.inputs = 1}};
  if (opcode == "brx.idx") return Meaning{Flow::indexed_branch, {.inputs = 2}};
  if (opcode == "bar.sync") return Meaning{Flow::barrier, {.inputs = 1}};
  // The kernels guard their only fence so that it never runs. If it did, the lanes would end here, and their counts
  // show it.
  if (opcode == "membar.cta") return Meaning{Flow::exit, {}};
  if (opcode == "ret" || opcode == "exit") return Meaning{Flow::exit, {}};
  for (const auto find : {arithmetic_operation, memory_operation, move_operation, matrix_operation}) {
    if (const auto operation = find(opcode)) return Meaning{Flow::next, *operation};
  }
  return std::nullopt;
}

class Translator {
 public:
  explicit Translator(const Entry& entry) : entry_(entry) {}

  Kernel run() {
    for (const Statement& statement : entry_.statements) decode(statement);
    find_basic_blocks();
    find_inherited_names();

    kernel_.max_threads = entry_.max_threads;
    kernel_.parameter_bytes = lay_out(entry_.parameters);
    kernel_.local_bytes = lay_out(entry_.local);
    // A kernel gets only the shared variables that it names.
    std::vector<Variable> shared = entry_.shared;
    std::erase_if(shared, [&](const Variable& variable) { return !inherited_.contains(variable.name); });
    std::ranges::stable_partition(shared, [](const Variable& variable) { return variable.bytes > 0; });
    kernel_.shared_bytes = lay_out(shared);
    for (u32 index = 0; index < kSpecialRegisters.size(); ++index) read_only_[kSpecialRegisters[index]] = {index};

    for (size_t block = 0; block + 1 < starts_.size(); ++block) add_basic_block(starts_[block], starts_[block + 1]);
    kernel_.code.emplace_back().flow = Flow::exit;  // for lanes that run off the end
    return std::move(kernel_);
  }

 private:
  void decode(const Statement& statement) {
    const auto [found, is_new] = meanings_.try_emplace(statement.opcode);
    if (is_new) {
      const std::optional<Meaning> meaning = meaning_of(statement.opcode);
      if (!meaning) statement.line.fail("unknown instruction");
      found->second = *meaning;
    }
    const Operation& operation = found->second.operation;
    if (statement.operands.size() != operation.results + operation.inputs ||
        statement.base.has_value() != operation.takes_address) {
      statement.line.fail("unexpected operands");
    }
  }

  void find_basic_blocks() {
    std::set<size_t> starts{0, entry_.statements.size()};
    for (const auto& [label, statement] : entry_.labels) starts.insert(statement);
    for (size_t at = 0; at < entry_.statements.size(); ++at) {
      if (meanings_.at(entry_.statements[at].opcode).flow != Flow::next) starts.insert(at + 1);
    }
    starts_.assign(starts.begin(), starts.end());
  }

  // The names that some basic block reads without having written them. Any other register is a temporary.
  void find_inherited_names() {
    for (size_t block = 0; block + 1 < starts_.size(); ++block) {
      std::unordered_set<std::string_view> written;
      for (size_t at = starts_[block]; at < starts_[block + 1]; ++at) note_names(entry_.statements[at], written);
    }
  }

  void note_names(const Statement& statement, std::unordered_set<std::string_view>& written) {
    const auto read = [&](std::string_view name) {
      if (!name.empty() && !written.contains(name)) inherited_.insert(name);
    };
    const size_t results = meanings_.at(statement.opcode).operation.results;
    const std::span<const Term> operands = statement.operands;
    read(statement.guard);
    if (statement.base) read(statement.base->name);
    for (const Term& input : operands.subspan(results)) read(input.name);
    if (!statement.guard.empty()) return;  // some lanes may keep their old value
    for (const Term& result : operands.first(results)) written.insert(result.name);
  }

  // Returns the bytes that they take. The name of a variable stands for its address within its space.
  u64 lay_out(const std::vector<Variable>& variables) {
    u64 end = 0;
    for (const Variable& variable : variables) {
      const u64 address = round_up(end, variable.alignment);
      read_only_[variable.name] = constant(address);
      end = address + variable.bytes;
    }
    return end;
  }

  void add_basic_block(size_t begin, size_t end) {
    temporaries_.clear();
    BasicBlock& block = kernel_.code.emplace_back();
    for (const Statement& statement : std::span(entry_.statements).subspan(begin, end - begin)) {
      const auto& [flow, operation] = meanings_.at(statement.opcode);
      if (flow != Flow::next) {
        end_basic_block(block, flow, statement);
        continue;
      }
      Instruction& instruction = block.body.emplace_back(guarded_instruction(statement));
      instruction.operation = operation;
      instruction.circuit = circuit_of(statement, operation);
      block.joins_lanes = block.joins_lanes || operation.joins_lanes;
      for (const Term& term : statement.operands) {
        const bool is_result = instruction.operands.size() < operation.results;
        instruction.operands.push_back(is_result ? declared_register(term.name, statement) : input(term, statement));
      }
      const auto& base = statement.base;
      if (!base) continue;
      instruction.base = input(*base, statement);
      instruction.offset = statement.offset;
      if (operation.space == Space::global || operation.space == Space::generic) block.reaches_global_memory = true;
    }
  }

  void end_basic_block(BasicBlock& block, Flow flow, const Statement& statement) {
    block.flow = flow;
    block.last = guarded_instruction(statement);
    if (flow == Flow::branch) {
      block.targets = {block_at(statement.operands[0].name, statement)};
    } else if (flow == Flow::indexed_branch) {
      block.last.operands = {input(statement.operands[0], statement)};
      const auto table = entry_.jump_tables.find(statement.operands[1].name);
      if (table == entry_.jump_tables.end()) statement.line.fail("unknown jump table");
      for (const std::string_view label : table->second) block.targets.push_back(block_at(label, statement));
    } else if (flow == Flow::barrier && (!statement.operands[0].name.empty() || statement.operands[0].number != 0)) {
      statement.line.fail("only barrier 0 is supported");
    }
  }

  Instruction guarded_instruction(const Statement& statement) {
    Instruction instruction;
    instruction.line = statement.line;
    instruction.guard_negated = statement.guard_negated;
    if (!statement.guard.empty()) instruction.guard = declared_register(statement.guard, statement);
    return instruction;
  }

  [[nodiscard]] size_t block_at(std::string_view label, const Statement& statement) const {
    const auto found = entry_.labels.find(label);
    if (found == entry_.labels.end()) statement.line.fail(fmt::format("unknown label '{}'", label));
    return static_cast<size_t>(std::ranges::lower_bound(starts_, found->second) - starts_.begin());
  }

  Operand input(const Term& term, const Statement& statement) {
    if (term.name.empty()) return constant(term.number);
    const auto found = read_only_.find(term.name);
    return found != read_only_.end() ? found->second : declared_register(term.name, statement);
  }

  Operand declared_register(std::string_view name, const Statement& statement) {
    if (name.empty()) statement.line.fail("expected a register");
    const bool is_temporary = !inherited_.contains(name);
    const auto [found, is_new] = (is_temporary ? temporaries_ : own_registers_).try_emplace(name);
    if (!is_new) return found->second;

    const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    if (!entry_.registers.contains(family)) statement.line.fail(fmt::format("'{}' is not a declared register", name));
    if (is_temporary) {
      if (temporaries_.size() > scratch_.size()) scratch_.push_back(new_common_register(kJunk));
      found->second = scratch_[temporaries_.size() - 1];
    } else {
      found->second = {.index = static_cast<u32>(kernel_.own_registers++)};
    }
    return found->second;
  }

  Operand constant(u64 value) {
    const auto [found, is_new] = constants_.try_emplace(value);
    if (is_new) found->second = new_common_register(value);
    return found->second;
  }

  Operand new_common_register(u64 value) {
    kernel_.common_registers.emplace_back(value);
    return {.index = static_cast<u32>(kernel_.common_registers.size() - 1), .common = true};
  }

  using Places = std::unordered_map<std::string_view, Operand>;

  const Entry& entry_;
  Kernel kernel_;
  std::unordered_map<std::string_view, Meaning> meanings_;  // by opcode
  std::vector<size_t> starts_;                              // the first statement of each basic block, then the end
  std::unordered_set<std::string_view> inherited_;
  std::unordered_map<u64, Operand> constants_;
  Places read_only_;  // special registers, and the addresses of variables
  Places own_registers_;
  Places temporaries_;            // of the current basic block
  std::vector<Operand> scratch_;  // every basic block keeps its temporaries here
};

}  // namespace

Kernel translate(const Entry& entry) { return Translator(entry).run(); }

}  // namespace vramwalk::sim::ptx
