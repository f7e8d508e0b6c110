#include "window/panel.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace warpdice::viewer {
namespace {

ImVec4 rgb(int colour) { return ImColor(colour >> 16, colour >> 8 & 255, colour & 255); }

constexpr int kGold = 0xFFD56B;
/// The unit is the height of the font.
constexpr float kLabelWidth = 8.5F;

/// ImGui::Text would take a % in the user's text for a format.
void text(const std::string& words) { ImGui::TextUnformatted(words.c_str()); }

void row(const char* name, const std::string& value) {
  ImGui::TextDisabled("%s", name);
  ImGui::SameLine(kLabelWidth * ImGui::GetFontSize());
  text(value);
}

void part() {
  ImGui::Spacing();
  ImGui::Separator();
  ImGui::Spacing();
}

/// Puts a label to the left of the next widget. Inside a slider, the knob would cover it.
void label(const std::string& words) {
  ImGui::AlignTextToFramePadding();
  text(words);
  ImGui::SameLine(kLabelWidth * ImGui::GetFontSize());
}

template <class Number>
bool slider(const char* name, const std::string& words, Number& value, Number least, Number most,
            ImGuiSliderFlags flags = 0) {
  constexpr ImGuiDataType kType = std::is_same_v<Number, double> ? ImGuiDataType_Double
                                  : std::is_same_v<Number, int>  ? ImGuiDataType_S32
                                                                 : ImGuiDataType_S64;
  label(words);
  return ImGui::SliderScalar(name, kType, &value, &least, &most, "",
                             flags | ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
}

void share_slider(const char* name, double& share) {
  if (slider(fmt::format("##{}", name).c_str(), fmt::format("{} {:.2f}", name, share), share, 0.0, 1.0)) {
    share = std::round(100 * share) / 100;
  }
}

std::array<int, 3> sides_of(life::Point size) {
  return {static_cast<int>(size.x), static_cast<int>(size.y), static_cast<int>(size.z)};
}

life::Point size_of(const std::array<int, 3>& sides) {
  const auto side = [&](std::size_t axis) { return std::clamp<std::int64_t>(sides[axis], 1, life::kReach); };
  return {side(0), side(1), side(2)};
}

void draw_counts(const Playback& playback) {
  const SharedFrame& frame = playback.frame();
  row("generation", frame ? std::to_string(frame->world.generation) : "...");
  row("population", frame ? std::to_string(frame->summary.population) : "...");
  if (playback.show().start.rule.states() > 2) {
    row("decaying", frame ? std::to_string(frame->summary.decaying) : "...");
  }
  if (frame && frame->volume.coarseness > 0) {
    row("a cube is", fmt::format("{} cells a side", 1U << frame->volume.coarseness));
  }
  row("frame rate", fmt::format("{:.0f} a second", ImGui::GetIO().Framerate));
  const std::vector<float> populations = playback.populations();
  ImGui::PlotLines("##population", populations.data(), static_cast<int>(populations.size()), 0, nullptr, 0, FLT_MAX,
                   {ImGui::GetContentRegionAvail().x, 4 * ImGui::GetFontSize()});
}

void draw_transport(Controls& controls) {
  Playback& playback = controls.playback;
  auto place = static_cast<std::int64_t>(playback.target());
  // ImGui's sliders take half of the type's range.
  const auto last = static_cast<std::int64_t>(std::min<std::size_t>(playback.end(), std::size_t{1} << 61));
  if (slider<std::int64_t>("##timeline", place < 10'000'000 ? fmt::format("frame {}", place) : "frame", place, 0,
                           last)) {
    playback.pause();
    playback.seek(static_cast<std::size_t>(place));
  }
  const ImVec2 size((ImGui::GetContentRegionAvail().x - 3 * ImGui::GetStyle().ItemSpacing.x) / 4, 0);
  if (ImGui::Button("reverse", size)) {
    playback.play(true);
  }
  if (ImGui::SameLine(); ImGui::Button("back", size)) {
    playback.step(-1);
  }
  if (ImGui::SameLine(); ImGui::Button("step", size)) {
    playback.step(1);
  }
  if (ImGui::SameLine(); ImGui::Button(playback.is_playing() ? "pause###play" : "play###play", size)) {
    controls.toggle_play();
  }
  slider("##speed", fmt::format("{} a second", playback.speed), playback.speed, 1, kMaxSpeed,
         ImGuiSliderFlags_Logarithmic);
}

void draw_soup(Controls& controls) {
  share_slider("density", controls.soup.density);
  label("soup's box");
  if (std::array<int, 3> sides = sides_of(controls.soup.size.value_or(life::Point{}));
      ImGui::InputInt3("##box", sides.data())) {
    controls.soup.size = size_of(sides);
  }
  label("symmetry");
  if (ImGui::BeginCombo("##symmetry", std::string(to_string(controls.soup.symmetry)).c_str())) {
    for (unsigned number = 0; number <= static_cast<unsigned>(life::Symmetry::oh); ++number) {
      if (const auto symmetry = static_cast<life::Symmetry>(number);
          ImGui::Selectable(std::string(to_string(symmetry)).c_str())) {
        controls.soup.symmetry = symmetry;
      }
    }
    ImGui::EndCombo();
  }
  if (ImGui::Button("a new soup", {-FLT_MIN, 0})) {
    controls.reseed();
  }
}

void draw_pen(Controls& controls) {
  const std::optional<Layer> layer = controls.look.layer;
  label("draw across");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool is_chosen = layer && layer->axis == axis;
    if (ImGui::RadioButton(std::array{"x", "y", "z"}[axis], is_chosen) && !is_chosen) {
      controls.draw_across(axis);
    }
    ImGui::SameLine();
  }
  if (ImGui::RadioButton("off", !layer)) {
    controls.draw_across(std::nullopt);
  }
  if (const std::optional<Stage>& stage = controls.look.stage; layer && stage) {
    std::int64_t index = layer->index;
    if (slider("##layer", fmt::format("at {} = {}", "xyz"[layer->axis], index), index,
               static_cast<std::int64_t>(stage->low[layer->axis]),
               static_cast<std::int64_t>(stage->high[layer->axis]) - 1)) {
      controls.look.move_layer(index);
    }
  }
  if (ImGui::Button("undo", {-FLT_MIN, 0})) {
    controls.undo();
  }
}

void draw_look(Controls& controls) {
  Look& look = controls.look;
  const Colouring colouring = look.colouring_for(controls.playback.show().start.rule);
  ImGui::Checkbox("orbit", &controls.orbits);
  if (ImGui::SameLine(); ImGui::RadioButton("by state", colouring == Colouring::state)) {
    look.colouring = Colouring::state;
  }
  if (ImGui::SameLine(); ImGui::RadioButton("by position", colouring == Colouring::position)) {
    look.colouring = Colouring::position;
  }
  share_slider("cut x", look.kept[0]);
  share_slider("cut y", look.kept[1]);
  share_slider("cut z", look.kept[2]);
}

void draw_keys() {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 2));
  row("drag, wheel", "turn, zoom");
  for (const Binding& binding : bindings()) {
    if (binding.name != nullptr) {
      row(binding.name, binding.meaning);
    }
  }
  ImGui::PopStyleVar();
}

/// The message goes over the picture, so that it also shows while the panel is hidden.
void draw_message(const std::string& message, float left) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({left, screen.y}, ImGuiCond_Always, {0, 1});
  ImGui::SetNextWindowSize({screen.x - left, 0});
  ImGui::Begin("message", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoBackground);
  ImGui::PushTextWrapPos();
  ImGui::TextColored(rgb(kGold), "%s", message.c_str());
  ImGui::PopTextWrapPos();
  ImGui::End();
}

}  // namespace

float Panel::width() { return 23 * ImGui::GetFontSize(); }

void Panel::draw_rule(Controls& controls) {
  if (const life::Rule& rule = controls.playback.show().start.rule; rule != rule_) {
    rule_ = rule;
    rule_text_ = {};
    rule.to_string().copy(rule_text_.data(), rule_text_.size() - 1);
    const auto named = std::ranges::find(life::named_rules(), rule,
                                         [](const life::NamedRule& each) { return life::Rule::parse(each.notation); });
    rule_name_ = named != life::named_rules().end() ? named->name : "no name; pick a rule that has one";
  }
  if (ImGui::InputText("##rule", rule_text_.data(), rule_text_.size(),
                       ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
    controls.change_rule(rule_text_.data());
  }
  if (ImGui::BeginCombo("##named", rule_name_.c_str(), ImGuiComboFlags_HeightLargest)) {
    for (const life::NamedRule& named : life::named_rules()) {
      if (const std::string name(named.name); ImGui::Selectable(name.c_str(), name == rule_name_)) {
        controls.start_example(life::Rule::parse(named.notation));
      }
    }
    ImGui::EndCombo();
  }
}

void Panel::draw_space(Controls& controls) {
  life::Space space = controls.playback.show().start.space;
  if (space != space_) {
    space_ = space;
    sides_ = sides_of(space.size);
  }
  label("size");
  ImGui::InputInt3("##size", sides_.data());
  // Tab moves on to the next side, and the size is set only once the fields are left.
  if (!ImGui::IsItemActive() && !ImGui::GetIO().WantTextInput) {
    space.size = size_of(sides_);
    sides_ = sides_of(space_->size);
  }
  label("boundary");
  if (int boundary = static_cast<int>(space.boundary);
      ImGui::Combo("##boundary", &boundary, "torus\0dead\0unbounded\0")) {
    space.boundary = static_cast<life::Boundary>(boundary);
  }
  if (space != space_) {
    controls.change_space(space);
  }
}

void Panel::draw_files(Controls& controls) {
  if (ImGui::InputTextWithHint("##path", "a file to open, or drop one here", path_.data(), path_.size(),
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
    controls.open(path_.data());
  }
  const ImVec2 size((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2, 0);
  if (ImGui::Button("save pattern", size)) {
    controls.save_pattern();
  }
  ImGui::SameLine();
  controls.wants_picture |= ImGui::Button("save picture", size);
}

void Panel::draw(Controls& controls) {
  draw_message(controls.message, controls.shows_panel ? width() : 0);
  if (!controls.shows_panel) {
    return;
  }
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width(), ImGui::GetIO().DisplaySize.y});
  ImGui::Begin("panel", nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  ImGui::PushItemWidth(-FLT_MIN);
  draw_rule(controls);
  draw_files(controls);
  part();
  draw_counts(controls.playback);
  draw_transport(controls);
  part();
  draw_space(controls);
  draw_soup(controls);
  part();
  draw_pen(controls);
  part();
  draw_look(controls);
  part();
  if (ImGui::CollapsingHeader("keys")) {
    draw_keys();
  }
  ImGui::PopItemWidth();
  ImGui::End();
}

void set_panel_style(float scale) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  // The built-in font is sharp only at whole multiples.
  ImFontConfig font;
  font.SizePixels = 13 * std::max(std::round(scale), 1.0F);
  io.Fonts->AddFontDefault(&font);
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {12, 12};
  style.FramePadding = {6, 4};
  style.FrameRounding = style.GrabRounding = 3;
  style.WindowBorderSize = 0;
  style.ScaleAllSizes(font.SizePixels / 13);
  const auto paint = [&](int colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol one : parts) {
      style.Colors[one] = rgb(colour);
    }
  };
  paint(0x12141F, {ImGuiCol_WindowBg, ImGuiCol_PopupBg});
  paint(0x242840, {ImGuiCol_FrameBg, ImGuiCol_Separator});
  paint(0x39356B, {ImGuiCol_Button, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_Header});
  paint(0x6A55C8, {ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive,
                   ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive});
  paint(kGold, {ImGuiCol_CheckMark, ImGuiCol_PlotLines});
  paint(0x8D93B0, {ImGuiCol_TextDisabled});
}

}  // namespace warpdice::viewer
