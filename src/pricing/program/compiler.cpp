#include "pricing/program/compiler.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::pricing::program {
namespace {

using Block = std::vector<paths::Instruction>;

/// Of the instructions that one path runs, which keeps even the smallest task short.
constexpr std::uint64_t kMaxWork = std::uint64_t{1} << 24;

bool is_only_today(const Event& event) { return event.timing == Timing::on_times && event.times == std::vector{0.0}; }

Block forward_block(Writer& writer, Code& code) {
  for (const auto& [variable, value] : writer.written()) {
    writer.graph().add_effect(Op::assign, variable, value);
  }
  return code.lowered(writer.graph());
}

/// It works out the event again from the variables as they were before it, and passes the adjoints back through it.
Block adjoint_block(const Event& event, const Context& context, Code& code) {
  Writer writer(context);
  event.write(writer);
  Graph& graph = writer.graph();
  const auto count = static_cast<std::uint32_t>(context.variables.size());
  const auto adjoint_of = [&](std::uint32_t variable) {
    return graph.read(Op::load, count + variable, {.may_be_negative = true});
  };
  std::vector<std::pair<Value, Value>> seeds;
  std::map<std::uint32_t, Value> updates;
  for (const auto& [variable, value] : writer.written()) {
    if (context.variables[variable].facts.is_active) {
      seeds.emplace_back(value, adjoint_of(variable));
      updates[variable] = graph.constant(0);
    }
  }
  const std::vector<std::optional<Value>> adjoints = adjoints_of(graph, seeds);
  for (std::uint32_t id = 0; id < adjoints.size(); ++id) {
    const std::optional<Value>& adjoint = adjoints[id];
    const Node node = graph.nodes()[id];
    const std::uint32_t number = node.operands[0];
    if (!adjoint || node.op < Op::constant || node.op == Op::weigh) {
      continue;
    }
    if (node.op == Op::load) {
      updates[number] = updates.contains(number) ? *adjoint : *adjoint + adjoint_of(number);
    } else if (node.op == Op::parameter) {
      graph.add_effect(Op::discounted, 0, *adjoint * Value{&graph, id});
    } else {
      graph.add_effect(node.op == Op::observe ? Op::feed : Op::accumulate, number, *adjoint);
    }
  }
  for (const auto& [variable, value] : updates) {
    if (const Node& node = graph[value]; node.op != Op::load || node.operands[0] != count + variable) {
      graph.add_effect(Op::assign, count + variable, value);
    }
  }
  return code.lowered(graph);
}

/// A block saves each variable that it sets and that any adjoint reads, and its adjoint starts by restoring them.
void add_taping(std::vector<Block>& forward, std::vector<Block>& backward) {
  std::set<std::uint32_t> needed;
  for (const Block& block : backward) {
    for (const paths::Instruction& instruction : block) {
      if (instruction.op == Op::load) {
        needed.insert(instruction.a);
      }
    }
  }
  for (std::size_t k = 0; k < forward.size(); ++k) {
    for (const paths::Instruction& instruction : Block(forward[k])) {
      if (instruction.op == Op::assign && needed.contains(instruction.a)) {
        forward[k].insert(forward[k].begin(), {Op::push, 0, instruction.a, 0, 0});
      }
    }
    for (std::size_t saved = 0; saved < forward[k].size() && forward[k][saved].op == Op::push; ++saved) {
      backward[k].insert(backward[k].begin(), {Op::pop, 0, forward[k][saved].a, 0, 0});
    }
  }
}

}  // namespace

Compiler::Compiler(const Product& product, const Market& market)
    : product_(product), context_{market, Form::pilot, std::vector<Variable>(product.variables)} {
  context_.variables[paths::kTotal].facts = {Variation::continuous, true, true};
  while (learn_from_events()) {
    runtime::allow_interrupt();
  }
}

/// Returns whether it learnt something about a variable, which may in turn tell more about others.
bool Compiler::learn_from_events() {
  bool has_learnt = false;
  std::uint32_t main_features = 0;
  std::uint32_t minor_features = 0;
  context_.are_payments_positive = true;
  setters_.assign(product_.variables, 0);
  std::vector<const std::function<void(Writer&)>*> paying;
  for (const Event& event : product_.events) {
    Writer writer(context_);
    event.write(writer);
    for (const auto& [number, value] : writer.written()) {
      Facts& facts = context_.variables[number].facts;
      const Facts before = std::exchange(facts, facts.joined(writer.graph()[value].facts));
      has_learnt = has_learnt || facts != before;
      ++setters_[number];
      context_.variables[number].is_set_later |= !is_only_today(event);
    }
    for (const Node& node : writer.graph().nodes()) {
      if (node.op == Op::load) {
        has_learnt = !std::exchange(context_.variables[node.operands[0]].is_carried, true) || has_learnt;
      }
    }
    const Findings& found = writer.findings();
    main_features = std::max(main_features, found.main_features);
    minor_features = std::max(minor_features, found.minor_features);
    context_.are_payments_positive = context_.are_payments_positive && !found.may_pay_negative;
    if (!found.exercises.empty()) {
      // This form never exercises, but the others do.
      context_.variables[paths::kAlive].facts.variation = Variation::stepwise;
      has_learnt = !std::exchange(has_exercise_, true) || has_learnt;
    }
    if (found.pays && !is_only_today(event)) {
      paying.push_back(&event.write);
    }
    reads_step_variances_ = reads_step_variances_ || found.reads_step_variances;
    may_jump_ = may_jump_ || std::ranges::count(found.comparisons, Variation::continuous, &Comparison::variation) > 0;
  }
  // The last payments matter for the longest.
  paying.erase(paying.begin(), paying.end() - std::min<std::ptrdiff_t>(std::ssize(paying), 2));
  has_learnt = std::exchange(context_.paying_events, paying) != paying || has_learnt;
  context_.basis = regression::basis_for(main_features, minor_features);
  return has_learnt;
}

Compiled Compiler::compile(Form form) const {
  Context context = context_;
  const bool has_adjoints = form == Form::smoothed;
  context.form = has_adjoints && !may_jump_ ? Form::value : form;
  context.smooths_decisions = may_jump_ && (form == Form::pilot || has_adjoints);
  for (Variable& variable : context.variables) {
    variable.facts.is_active |= context.form == Form::smoothed && variable.facts.variation != Variation::fixed;
  }
  if (form == Form::training) {
    context.variables.resize(product_.variables + 1 + context.market.spots.size(),
                             {.facts = {Variation::continuous, true}});
  }
  const auto variables = static_cast<std::uint32_t>(context.variables.size());
  Compiled compiled{form, {.has_adjoints = has_adjoints, .variables = variables * (has_adjoints ? 2 : 1)}, {}, {}};
  std::vector<Block> forward;
  std::vector<Block> backward;
  // The events that open the contract see the spots, so what only they set is a constant for all later ones. A
  // derivative must follow the spots, and a policy needs the features that it was trained on.
  context.is_today = form == Form::value && !has_exercise_;
  for (const Event& event : product_.events) {
    context.is_today = context.is_today && is_only_today(event);
    Writer writer(context);
    event.write(writer);
    compiled.events.push_back(writer.findings());
    compiled.may_stop.push_back(writer.written().contains(paths::kAlive) && (has_adjoints || form == Form::value));
    forward.push_back(forward_block(writer, compiled.code));
    for (const auto& [number, value] : writer.written()) {
      if (context.is_today && number >= paths::kFixedVariables && setters_[number] == 1) {
        context.variables[number].constant = writer.graph().known(value);
      }
    }
    if (has_adjoints) {
      backward.push_back(adjoint_block(event, context, compiled.code));
    }
  }
  if (has_adjoints) {
    add_taping(forward, backward);
  } else if (form == Form::training) {
    Writer writer(context);
    writer.store(writer.hedged_total());
    compiled.events.push_back(writer.findings());
    compiled.may_stop.push_back(false);
    forward.push_back(forward_block(writer, compiled.code));
  }
  forward.insert(forward.end(), backward.begin(), backward.end());
  for (const Block& block : forward) {
    compiled.code.add_block(block);
  }
  return compiled;
}

Program Compiler::link(const Compiled& compiled, std::span<const Appointment> appointments,
                       std::span<const double> discounts, const Fitted& fitted) const {
  Program program{.code = compiled.code, .quantity = product_.quantity};
  Fitted left = fitted;
  const auto take = [](std::span<const double>& from, std::size_t count, double* to) {
    std::ranges::copy(from.first(count), to);
    from = from.subspan(count);
  };
  const bool is_fitted = compiled.form == Form::value || compiled.form == Form::smoothed;
  std::vector<Appointment> all(appointments.begin(), appointments.end());
  if (compiled.form == Form::training) {
    all.push_back({all.back().date, compiled.code.blocks() - 1, 0, 0});
  }
  for (const auto& [date, event, index, time] : all) {
    const Findings& needs = compiled.events[event];
    const std::span<const paths::Instruction> block = compiled.code.block(event);
    program.work += block.size() + 1;
    if (program.work > kMaxWork) {
      fail("price: the payoff takes more than {} operations on each path; use fewer dates or statements", kMaxWork);
    }
    program.taped += static_cast<std::uint64_t>(std::ranges::count(block, Op::push, &paths::Instruction::op));
    const auto first = static_cast<std::uint32_t>(program.parameters.size());
    program.occurrences.push_back(
        {date, event, first, static_cast<std::uint32_t>(program.columns), compiled.may_stop[event]});
    program.columns += needs.columns;
    program.parameters.insert(program.parameters.end(), {static_cast<double>(index), time, discounts[date]});
    program.parameters.resize(first + needs.parameters);
    if (needs.martingales) {
      const std::size_t count = 2 * context_.market.spots.size();
      std::ranges::copy(fitted.martingales.subspan(date * count, count),
                        &program.parameters[first + *needs.martingales]);
    }
    for (std::size_t k = 0; compiled.form != Form::training && k < needs.exercises.size(); ++k) {
      take(left.policy, basis().policy_size(), &program.parameters[first + needs.exercises[k]]);
    }
    for (std::size_t k = 0; is_fitted && k < needs.comparisons.size(); ++k) {
      take(left.ramps, 2, &program.parameters[first + needs.comparisons[k].place]);
    }
  }
  return program;
}

}  // namespace warpdice::pricing::program
