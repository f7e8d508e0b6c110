#include "window/panel.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include <cfloat>
#include <cmath>

namespace warpdice::viewer {
namespace {

ImVec4 rgb(int colour) { return ImColor(colour >> 16, colour >> 8 & 255, colour & 255); }

constexpr int kGold = 0xFFD56B;

/// ImGui::Text would take a % in the user's text for a format.
void text(const std::string& words) { ImGui::TextUnformatted(words.c_str()); }

void row(const char* name, const std::string& value) {
  ImGui::TextDisabled("%s", name);
  ImGui::SameLine(7.5F * ImGui::GetFontSize());
  text(value);
}

void part() {
  ImGui::Spacing();
  ImGui::Separator();
  ImGui::Spacing();
}

bool share_slider(const char* label, double& share, const char* format) {
  constexpr double kNone = 0;
  constexpr double kAll = 1;
  return ImGui::SliderScalar(label, ImGuiDataType_Double, &share, &kNone, &kAll, format, ImGuiSliderFlags_AlwaysClamp);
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
  const std::uint64_t first = 0;
  const std::uint64_t last = playback.end();
  std::uint64_t place = playback.target();
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::SliderScalar("##timeline", ImGuiDataType_U64, &place, &first, &last, "frame %llu",
                          ImGuiSliderFlags_AlwaysClamp)) {
    playback.pause();
    playback.seek(place);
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
  ImGui::SliderInt("##speed", &playback.speed, 1, kMaxSpeed, "play %d frames a second",
                   ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
}

void draw_soup(Controls& controls) {
  if (ImGui::Button("reseed")) {
    controls.reseed();
  }
  ImGui::SameLine();
  share_slider("##density", controls.soup.density, "density %.2f");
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
  share_slider("##x", look.kept[0], "cut x at %.2f");
  share_slider("##y", look.kept[1], "cut y at %.2f");
  share_slider("##z", look.kept[2], "cut z at %.2f");
  const ImVec2 size((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2, 0);
  if (ImGui::Button("save pattern", size)) {
    controls.save_pattern();
  }
  ImGui::SameLine();
  controls.wants_picture |= ImGui::Button("save picture", size);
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
  }
  if (ImGui::InputText("##rule", rule_text_.data(), rule_text_.size(),
                       ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
    controls.change_rule(rule_text_.data());
  }
  if (ImGui::BeginCombo("##named", "type a rule, or pick one", ImGuiComboFlags_HeightLarge)) {
    for (const life::NamedRule& named : life::named_rules()) {
      if (const std::string name(named.name); ImGui::Selectable(name.c_str())) {
        controls.change_rule(name);
      }
    }
    ImGui::EndCombo();
  }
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
  draw_soup(controls);
  part();
  draw_counts(controls.playback);
  draw_transport(controls);
  part();
  draw_look(controls);
  part();
  draw_keys();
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
